// A layer to put below clvet, which makes the driver look like another. $DISGUISE_VERSION is its version. It says that
// kernels allow groups of 4, and with $DISGUISE_STRICT refuses larger ones. It offers a vendor's way to make buffers,
// in the version $DISGUISE_EXTENSION_MAJOR, and builds in the background when there is a callback.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

namespace {

constexpr size_t kGroupLimit = 4;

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
  const char* text = name == CL_PLATFORM_VERSION ? std::getenv("DISGUISE_VERSION") : nullptr;
  if (text == nullptr) return driver.clGetPlatformInfo(platform, name, room, value, size);
  return answer(text, std::strlen(text) + 1, room, value, size);
}

cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void* value, size_t* size) {
  const char* major = std::getenv("DISGUISE_EXTENSION_MAJOR");
  if (major != nullptr && name == CL_DEVICE_EXTENSIONS_WITH_VERSION) {
    const cl_name_version extension{CL_MAKE_VERSION(static_cast<cl_uint>(std::stoi(major)), 0, 0),
                                    "cl_nv_create_buffer"};
    return answer(&extension, sizeof extension, room, value, size);
  }
  const char* text = name == CL_DEVICE_VERSION ? std::getenv("DISGUISE_VERSION") : nullptr;
  if (text == nullptr) return driver.clGetDeviceInfo(device, name, room, value, size);
  return answer(text, std::strlen(text) + 1, room, value, size);
}

cl_int group_info(cl_kernel kernel, cl_device_id device, cl_uint name, size_t room, void* value, size_t* size) {
  if (name == CL_KERNEL_WORK_GROUP_SIZE) return answer(&kGroupLimit, sizeof kGroupLimit, room, value, size);
  return driver.clGetKernelWorkGroupInfo(kernel, device, name, room, value, size);
}

cl_int launch_strictly(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                       const size_t* global, const size_t* local, cl_uint count, const cl_event* waits,
                       cl_event* event) {
  if (local != nullptr && local[0] > kGroupLimit) return CL_INVALID_WORK_GROUP_SIZE;
  return driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, waits, event);
}

cl_int build_in_background(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                           void (*callback)(cl_program, void*), void* data) {
  if (callback == nullptr || count != 0) return driver.clBuildProgram(program, count, devices, options, callback, data);
  std::thread([=, options = std::string(options != nullptr ? options : "")] {
    driver.clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr);
    callback(program, data);
  }).detach();
  return CL_SUCCESS;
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
  disguised.clBuildProgram = build_in_background;
  if (std::getenv("DISGUISE_STRICT") != nullptr) disguised.clEnqueueNDRangeKernel = launch_strictly;
  *entries_out = entries;
  *table = &disguised;
  return CL_SUCCESS;
}
