// Optional features are used without asking whether the device has them.
// expect: marked
// mode: api
// not-on: NVIDIA, which takes a priority although it lacks the extension
#include "marked.h"

enum { kQueuePriority = 0x1096, kPriorityHigh = 1 };

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  cl_ulong resolution = 0, time = 0;
  size_t il_size = 0;
  OK(clGetPlatformInfo(c.platform, CL_PLATFORM_HOST_TIMER_RESOLUTION, sizeof resolution, &resolution, NULL));
  OK(clGetDeviceInfo(c.device, CL_DEVICE_IL_VERSION, 0, NULL, &il_size));
  SKIP_UNLESS(resolution == 0 && il_size <= 1 && !device_number(CL_DEVICE_PIPE_SUPPORT));
  SKIP_UNLESS(!has_extension("cl_khr_priority_hints") && !has_extension("cl_khr_mipmap_image"));
  SKIP_UNLESS(!has_extension("cl_khr_image2d_from_buffer") && !device_number(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES));
  if (c.fixed) return case_close(&c);

  // <- unsupported-feature: timer
  TRY(clGetHostTimer(c.device, &time));
  // <- unsupported-feature: pipes
  MAKE(clCreatePipe(c.context, 0, 4, 16, NULL, NULL));
  // <- unsupported-feature: CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT
  TRY(clSetDefaultDeviceCommandQueue(c.context, c.device, c.queue));
  const cl_uint module[] = {0x07230203, 0x10000, 0, 1, 0};
  // <- unsupported-feature: SPIR-V
  MAKE(clCreateProgramWithIL(c.context, module, sizeof module, NULL));
  const cl_queue_properties urgent[] = {kQueuePriority, kPriorityHigh, 0};
  // <- unsupported-feature: CL_QUEUE_PRIORITY_KHR cl_khr_priority_hints
  MAKE(clCreateCommandQueueWithProperties(c.context, c.device, urgent, NULL));
  return case_close(&c);
}
