// A command buffer fills one buffer, and the program then reads another, which nothing wrote.
// expect: uninitialized-read
// mode: default
#include "marked.h"

#define EXTENSION(name) clGetExtensionFunctionAddressForPlatform(c.platform, name)

static const char *kSource = "kernel void count(global int* out) { out[get_global_id(0)] = get_global_id(0); }";

int main(int argc, char **argv) {
  c = case_open(argc, argv);
  void *(*create)(cl_uint, const cl_command_queue *, const void *, cl_int *) = EXTENSION("clCreateCommandBufferKHR");
  cl_int (*record)(void *, cl_command_queue, const void *, cl_kernel, cl_uint, const size_t *, const size_t *,
                   const size_t *, cl_uint, const void *, void *, void *) = EXTENSION("clCommandNDRangeKernelKHR");
  cl_int (*finalize)(void *) = EXTENSION("clFinalizeCommandBufferKHR");
  cl_int (*enqueue)(cl_uint, void *, void *, cl_uint, const cl_event *, cl_event *) =
      EXTENSION("clEnqueueCommandBufferKHR");
  cl_int (*release)(void *) = EXTENSION("clReleaseCommandBufferKHR");
  SKIP_UNLESS(create && has_extension("cl_khr_command_buffer"));

  int results[16];
  const size_t items = 16;
  cl_mem filled = case_buffer(&c, CL_MEM_READ_WRITE, sizeof results, NULL);
  cl_mem fresh = case_buffer(&c, CL_MEM_READ_WRITE, sizeof results, NULL);
  cl_kernel kernel = case_kernel(&c, kSource, "count", "");
  OK(clSetKernelArg(kernel, 0, sizeof filled, &filled));
  void *commands = create(1, &c.queue, NULL, &status);
  OK(status);
  OK(record(commands, NULL, NULL, kernel, 1, NULL, &items, NULL, 0, NULL, NULL, NULL));
  OK(finalize(commands));
  OK(enqueue(0, NULL, commands, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(c.queue, PICK(filled, fresh), CL_TRUE, 0, sizeof results, results, 0, NULL, NULL));  // <- here

  OK(release(commands));
  RELEASE(kernel);
  RELEASE(filled);
  RELEASE(fresh);
  return case_close(&c);
}
