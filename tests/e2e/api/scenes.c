// Short programs whose findings depend on the driver, or on when they are reported. The argument names one.
#include <semaphore.h>
#include <unistd.h>

#include "marked.h"

static void* extension(const char* name) {
  void* function = clGetExtensionFunctionAddressForPlatform(c.platform, name);
  SKIP_UNLESS(function);
  return function;
}

static void empty_work_and_newer_call(void) {
  cl_kernel kernel = case_kernel(&c, kCountSource, "idle", "");
  cl_mem buffer = new_buffer(0, 64);
  char data[1];
  launch(kernel, 0);
  clEnqueueReadBuffer(c.queue, buffer, CL_TRUE, 0, 0, data, 0, NULL, NULL);
  MAKE(clCreateCommandQueueWithProperties(c.context, c.device, NULL, NULL));
  RELEASE(buffer);
  RELEASE(kernel);
}

static void group_of_eight(void) {
  cl_kernel kernel = case_kernel(&c, kCountSource, "idle", "");
  const size_t eight = 8;
  clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &eight, &eight, 0, NULL, NULL);
  RELEASE(kernel);
}

static void vendor_buffers(void) {
  cl_mem (*create)(cl_context, cl_mem_flags, cl_bitfield, size_t, void*, cl_int*) = extension("clCreateBufferNV");
  cl_mem released = create(c.context, 0, 0, 64, NULL, NULL), leaked = create(c.context, 0, 0, 128, NULL, NULL);
  OK(fill(c.queue, leaked, 0, 128, NULL, NULL));
  fill(c.queue, released, 0, 65, NULL, NULL);
  RELEASE(released);
  fill(c.queue, released, 0, 64, NULL, NULL);
}

static void vendor_buffer_of_no_context(void) {
  cl_mem (*create)(cl_context, cl_mem_flags, cl_bitfield, size_t, void*, cl_int*) = extension("clCreateBufferNV");
  REQUIRE(create(NULL, 0, 0, 64, NULL, &status) == NULL && status == CL_INVALID_CONTEXT);
}

/* The driver would crash on each of these. */
static void bad_handles(void) {
  void* garbage = (void*)0x1230;
  REQUIRE(clFinish(garbage) == CL_INVALID_COMMAND_QUEUE);
  REQUIRE(clEnqueueMarkerWithWaitList(c.queue, 1, (cl_event*)&garbage, NULL) == CL_INVALID_EVENT_WAIT_LIST);

  const char* source = "__kernel void count(__global int* out, int first) { out[0] = first; }";
  cl_kernel kernel = case_kernel(&c, source, "count", "-cl-kernel-arg-info");
  cl_mem buffer = new_buffer(0, 64);
  const cl_int first = 0;
  const size_t items = 1;
  REQUIRE(clSetKernelArg(kernel, 0, sizeof garbage, &garbage) == CL_INVALID_MEM_OBJECT);
  REQUIRE(clSetKernelArg(kernel, 0, sizeof buffer, buffer) == CL_INVALID_MEM_OBJECT);
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  OK(clSetKernelArg(kernel, 1, sizeof first, &first));
  RELEASE(buffer);
  REQUIRE(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL) == CL_INVALID_KERNEL_ARGS);
  REQUIRE(clSetKernelArg(kernel, 0, sizeof buffer, &buffer) == CL_INVALID_MEM_OBJECT);
  REQUIRE(clReleaseMemObject(buffer) == CL_INVALID_MEM_OBJECT);
  RELEASE(kernel);

  const cl_image_format format = {CL_R, CL_FLOAT};
  const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 4, .buffer = buffer};
  REQUIRE(!clCreateImage(c.context, 0, &format, &shape, NULL, &status) && status == CL_INVALID_IMAGE_DESCRIPTOR);
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)garbage, 0};
  REQUIRE(!clCreateContext(properties, 1, &c.device, NULL, NULL, &status) && status == CL_INVALID_PLATFORM);
}

/* Only the command buffer's event orders the upload before the download, and only its launch writes the results. */
static void command_buffer(void) {
  void* (*create)(cl_uint, const cl_command_queue*, const void*, cl_int*) = extension("clCreateCommandBufferKHR");
  cl_int (*record)(void*, cl_command_queue, const void*, cl_kernel, cl_uint, const size_t*, const size_t*,
                   const size_t*, cl_uint, const void*, void*, void*) = extension("clCommandNDRangeKernelKHR");
  cl_int (*finalize)(void*) = extension("clFinalizeCommandBufferKHR");
  cl_int (*enqueue)(cl_uint, cl_command_queue*, void*, cl_uint, const cl_event*, cl_event*) =
      extension("clEnqueueCommandBufferKHR");
  cl_int (*release)(void*) = extension("clReleaseCommandBufferKHR");

  cl_kernel kernel = case_kernel(&c, kCountSource, "count", "");
  cl_int results[17];
  const cl_int first = 100;
  const size_t items = 16;
  cl_mem out = case_buffer(&c, CL_MEM_READ_WRITE, sizeof results, NULL);
  OK(clSetKernelArg(kernel, 0, sizeof out, &out));
  OK(clSetKernelArg(kernel, 1, sizeof first, &first));
  void* commands = create(1, &c.queue, NULL, &status);
  OK(status);
  OK(record(commands, NULL, NULL, kernel, 1, NULL, &items, NULL, 0, NULL, NULL, NULL));
  OK(finalize(commands));

  cl_command_queue downloads = new_queue(0);
  for (int round = 0; round < 20; round++) {
    cl_event done;
    OK(fill(c.queue, out, 64, 4, NULL, NULL));
    OK(enqueue(0, NULL, commands, 0, NULL, &done));
    OK(clFlush(c.queue));
    OK(clEnqueueReadBuffer(downloads, out, CL_TRUE, 0, sizeof results, results, 1, &done, NULL));
    OK(clFinish(c.queue));
    RELEASE(done);
    REQUIRE(results[15] == 115 && results[16] == 0x07070707);
  }
  OK(release(commands));
  RELEASE(downloads);
  RELEASE(out);
  RELEASE(kernel);
}

static sem_t built;

static void CL_CALLBACK take_kernel(cl_program program, void* kernel) {
  cl_build_status outcome;
  OK(clGetProgramBuildInfo(program, c.device, CL_PROGRAM_BUILD_STATUS, sizeof outcome, &outcome, NULL));
  if (outcome == CL_BUILD_SUCCESS) *(cl_kernel*)kernel = new_kernel(program, "count");
  sem_post(&built);
}

static cl_kernel build_with_callback(const char* source) {
  cl_kernel kernel = NULL;
  cl_program program = new_program(source);
  OK(clBuildProgram(program, 0, NULL, "", take_kernel, &kernel));
  sem_wait(&built);
  RELEASE(program);
  return kernel;
}

static void background_builds(void) {
  sem_init(&built, 0, 0);
  REQUIRE(build_with_callback("__kernel void count(__global int *out) { *out = missing; }") == NULL);
  cl_kernel kernel = build_with_callback(kCountSource);
  cl_mem out = new_buffer(0, 64);
  const cl_int first = 0;
  OK(clSetKernelArg(kernel, 0, sizeof out, &out));
  OK(clSetKernelArg(kernel, 1, sizeof first, &first));
  OK(launch(kernel, 16));
  RELEASE(out);
  RELEASE(kernel);
}

static void abandoned_read(void) {
  static char data[64];
  cl_command_queue queue = new_queue(0);
  OK(clEnqueueReadBuffer(queue, new_buffer(0, 64), CL_FALSE, 0, 64, data, 0, NULL, NULL));
  RELEASE(queue);
  _exit(0);
}

static void failed_command(void) {
  cl_event gate = new_user_event(), marker;
  OK(clEnqueueMarkerWithWaitList(c.queue, 1, &gate, &marker));
  OK(clSetUserEventStatus(gate, CL_OUT_OF_RESOURCES));
  cl_int state = CL_QUEUED;
  while (state > CL_COMPLETE) OK(clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  cl_uint count;
  clGetDeviceIDs(c.platform, CL_DEVICE_TYPE_ACCELERATOR, 0, NULL, &count);
  RELEASE(marker);
  RELEASE(gate);
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } kScenes[] = {{"empty-work-and-newer-call", empty_work_and_newer_call},
                 {"group-of-eight", group_of_eight},
                 {"vendor-buffers", vendor_buffers},
                 {"vendor-buffer-of-no-context", vendor_buffer_of_no_context},
                 {"bad-handles", bad_handles},
                 {"command-buffer", command_buffer},
                 {"background-builds", background_builds},
                 {"abandoned-read", abandoned_read},
                 {"failed-command", failed_command}};
  REQUIRE(argc == 2);
  c = case_open(argc, argv);
  for (size_t index = 0; index < sizeof kScenes / sizeof kScenes[0]; index++) {
    if (strcmp(argv[1], kScenes[index].name) != 0) continue;
    kScenes[index].run();
    return case_close(&c);
  }
  return CASE_BROKEN;
}
