// A layer to put below clvet. It fails $FLAKY_PERCENT of the calls that may run out of resources, the application's
// and clvet's own alike, chosen by $FLAKY_SEED.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <stdlib.h>

namespace {

cl_icd_dispatch driver;
cl_icd_dispatch flaky;

bool fails_now() {
  static thread_local unsigned seed = atoi(getenv("FLAKY_SEED"));
  return rand_r(&seed) % 100 < atoi(getenv("FLAKY_PERCENT"));
}

template <class Other>
void set_status(Other /*argument*/) {}
void set_status(cl_int* status) {
  if (status != nullptr) *status = CL_OUT_OF_RESOURCES;
}

template <class Result>
constexpr Result kFailure = nullptr;
template <>
constexpr cl_int kFailure<cl_int> = CL_OUT_OF_RESOURCES;

template <auto Slot, class Result, class... Arguments>
Result call_or_fail(Arguments... arguments) {
  if (!fails_now()) return (driver.*Slot)(arguments...);
  (set_status(arguments), ...);
  return kFailure<Result>;
}

template <auto... Slots>
void make_flaky() {
  ((flaky.*Slots = call_or_fail<Slots>), ...);
}

}  // namespace

extern "C" cl_int clGetLayerInfo(cl_uint /*name*/, size_t room, void* value, size_t* size) {
  constexpr cl_uint kLayerApiVersion = 100;
  if (value != nullptr && room >= sizeof(cl_uint)) *static_cast<cl_uint*>(value) = kLayerApiVersion;
  if (size != nullptr) *size = sizeof(cl_uint);
  return CL_SUCCESS;
}

extern "C" cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* entries_out,
                              const cl_icd_dispatch** table) {
  using D = cl_icd_dispatch;
  flaky = driver = *target;
  make_flaky<&D::clCreateContext, &D::clCreateCommandQueue, &D::clCreateCommandQueueWithProperties, &D::clCreateBuffer,
             &D::clCreateSubBuffer, &D::clCreateProgramWithSource, &D::clCreateProgramWithBinary, &D::clBuildProgram,
             &D::clCreateKernel, &D::clSetKernelArg, &D::clEnqueueNDRangeKernel, &D::clEnqueueReadBuffer,
             &D::clEnqueueReadBufferRect, &D::clEnqueueWriteBuffer, &D::clEnqueueFillBuffer, &D::clEnqueueCopyBuffer,
             &D::clEnqueueMapBuffer, &D::clEnqueueUnmapMemObject, &D::clEnqueueMarkerWithWaitList,
             &D::clSetEventCallback, &D::clFlush, &D::clFinish, &D::clWaitForEvents>();
  if (getenv("FLAKY_QUERIES") != nullptr) {
    make_flaky<&D::clGetDeviceInfo, &D::clGetContextInfo, &D::clGetCommandQueueInfo, &D::clGetMemObjectInfo,
               &D::clGetProgramInfo, &D::clGetProgramBuildInfo, &D::clGetKernelInfo, &D::clGetKernelArgInfo,
               &D::clGetKernelWorkGroupInfo, &D::clGetEventInfo>();
  }
  *entries_out = entries;
  *table = &flaky;
  return CL_SUCCESS;
}
