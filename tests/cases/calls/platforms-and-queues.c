// Wrong calls while finding devices and making contexts and queues.
// expect: marked
// mode: api
// not-on: NVIDIA, which accepts queue properties that do not exist
#include "marked.h"

static void listing(void) {
  cl_platform_id platform;
  cl_device_id device;
  cl_uint count;
  // <- invalid-argument: num_entries platforms
  TRY(clGetPlatformIDs(PICK(1, 0), &platform, NULL));
  // <- invalid-argument: num_platforms
  TRY(clGetPlatformIDs(0, NULL, PICK(&count, NULL)));
  // <- invalid-argument: device_type 0
  TRY(clGetDeviceIDs(c.platform, PICK(CL_DEVICE_TYPE_ALL, 0), 1, &device, NULL));
  // <- invalid-argument: num_entries devices
  TRY(clGetDeviceIDs(c.platform, CL_DEVICE_TYPE_ALL, PICK(1, 0), &device, &count));
  REQUIRE(clGetDeviceIDs(c.platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &device, NULL) == CL_DEVICE_NOT_FOUND);
}

static void contexts(void) {
  const cl_context_properties platform = (cl_context_properties)c.platform;
  const cl_context_properties twice[] = {CL_CONTEXT_PLATFORM, platform, PICK(0, CL_CONTEXT_PLATFORM), platform, 0};
  // <- invalid-argument: CL_CONTEXT_PLATFORM twice
  MAKE(clCreateContext(twice, 1, &c.device, NULL, NULL, NULL));
  const cl_context_properties by_address[] = {CL_CONTEXT_PLATFORM, PICK(platform, (cl_context_properties)&c.platform),
                                              0};
  // <- invalid-argument: CL_CONTEXT_PLATFORM address
  MAKE(clCreateContext(by_address, 1, &c.device, NULL, NULL, NULL));
  const cl_context_properties unended[] = {CL_CONTEXT_PLATFORM, platform, PICK(0, 17), 4, 0};
  // <- invalid-argument: closing
  MAKE(clCreateContextFromType(unended, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL));
  const cl_context_properties invented[] = {CL_CONTEXT_PLATFORM, platform, PICK(0, 0x7777), 1, 0};
  // <- invalid-argument: 0x7777
  MAKE(clCreateContext(invented, 1, &c.device, NULL, NULL, NULL));
  // <- invalid-argument: num_devices
  MAKE(clCreateContext(NULL, PICK(1, 0), &c.device, NULL, NULL, NULL));
  // <- invalid-argument: user_data
  MAKE(clCreateContext(NULL, 1, &c.device, NULL, PICK(NULL, &c), NULL));
  // <- invalid-handle: devices itself
  MAKE(clCreateContext(NULL, 1, PICK(&c.device, (cl_device_id*)c.device), NULL, NULL, NULL));
}

static void queues(void) {
  const cl_queue_properties good[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  const cl_queue_properties no_name[] = {CL_QUEUE_PROFILING_ENABLE, 0, 0};
  // <- invalid-argument: CL_QUEUE_PROPERTIES
  MAKE(clCreateCommandQueueWithProperties(c.context, c.device, PICK(good, no_name), NULL));
  const cl_queue_properties sized[] = {CL_QUEUE_PROPERTIES, 0, PICK(0, CL_QUEUE_SIZE), 1024, 0};
  // <- invalid-argument: CL_QUEUE_SIZE
  MAKE(clCreateCommandQueueWithProperties(c.context, c.device, sized, NULL));
  // <- invalid-argument: CL_QUEUE_ON_DEVICE
  MAKE(clCreateCommandQueue(c.context, c.device, PICK(0, CL_QUEUE_ON_DEVICE), NULL));
  const cl_queue_properties invented[] = {PICK(CL_QUEUE_PROPERTIES, 0x7777), 0, 0};
  // <- invalid-argument: 0x7777
  MAKE(clCreateCommandQueueWithProperties(c.context, c.device, invented, NULL));
  // <- invalid-handle: device #1 context
  MAKE(clCreateCommandQueue(PICK(c.context, (cl_context)c.device), c.device, 0, NULL));
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  listing();
  contexts();
  queues();
  return case_close(&c);
}
