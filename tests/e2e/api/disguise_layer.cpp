// A layer to put below clvet, which makes the driver look like another: $DISGUISE_VERSION is its version,
// $DISGUISE_NAME its platform's name, and every kernel allows groups of 4. It offers a vendor's way to make buffers.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <cstdlib>
#include <cstring>

namespace {

cl_icd_dispatch driver;
cl_icd_dispatch disguised;

cl_int answer(const void* value, size_t size, size_t room, void* destination, size_t* size_out) {
  if (size_out != nullptr) *size_out = size;
  if (destination == nullptr) return CL_SUCCESS;
  if (room < size) return CL_INVALID_VALUE;
  std::memcpy(destination, value, size);
  return CL_SUCCESS;
}

cl_int platform_info(cl_platform_id platform, cl_platform_info name, size_t room, void* value, size_t* size) {
  const char* text = nullptr;
  if (name == CL_PLATFORM_VERSION) text = std::getenv("DISGUISE_VERSION");
  if (name == CL_PLATFORM_NAME) text = std::getenv("DISGUISE_NAME");
  if (text == nullptr) return driver.clGetPlatformInfo(platform, name, room, value, size);
  return answer(text, std::strlen(text) + 1, room, value, size);
}

cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void* value, size_t* size) {
  const char* text = name == CL_DEVICE_VERSION ? std::getenv("DISGUISE_VERSION") : nullptr;
  if (text == nullptr) return driver.clGetDeviceInfo(device, name, room, value, size);
  return answer(text, std::strlen(text) + 1, room, value, size);
}

cl_int group_info(cl_kernel kernel, cl_device_id device, cl_uint name, size_t room, void* value, size_t* size) {
  constexpr size_t kLimit = 4;
  if (name == CL_KERNEL_WORK_GROUP_SIZE) return answer(&kLimit, sizeof kLimit, room, value, size);
  return driver.clGetKernelWorkGroupInfo(kernel, device, name, room, value, size);
}

cl_mem create_buffer_nv(cl_context context, cl_mem_flags flags, cl_bitfield /*vendor_flags*/, size_t size, void* data,
                        cl_int* status) {
  return driver.clCreateBuffer(context, flags, size, data, status);
}

void* extension_address(cl_platform_id platform, const char* name) {
  if (std::strcmp(name, "clCreateBufferNV") == 0) return reinterpret_cast<void*>(create_buffer_nv);
  return driver.clGetExtensionFunctionAddressForPlatform(platform, name);
}

}  // namespace

extern "C" cl_int clGetLayerInfo(cl_uint /*name*/, size_t room, void* value, size_t* size) {
  constexpr cl_uint kLayerApiVersion = 100;
  return answer(&kLayerApiVersion, sizeof kLayerApiVersion, room, value, size);
}

extern "C" cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* entries_out,
                              const cl_icd_dispatch** table) {
  disguised = driver = *target;
  disguised.clGetPlatformInfo = platform_info;
  disguised.clGetDeviceInfo = device_info;
  disguised.clGetKernelWorkGroupInfo = group_info;
  disguised.clGetExtensionFunctionAddressForPlatform = extension_address;
  *entries_out = entries;
  *table = &disguised;
  return CL_SUCCESS;
}
