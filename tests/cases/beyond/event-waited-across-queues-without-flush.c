// A second queue waits for an event of a queue that was never flushed, which the specification forbids (clFlush).
// expect: unflushed-event
// mode: api
// mention: clFlush
#include "case.h"

static const char* kSource = "__kernel void fill(__global int *out) { out[get_global_id(0)] = 1; }\n";

int main(int argc, char** argv) {
  Case c = case_open(argc, argv);
  cl_kernel kernel = case_kernel(&c, kSource, "fill", "");
  cl_command_queue io = clCreateCommandQueue(c.context, c.device, 0, NULL);
  int result[64];
  cl_mem out = case_buffer(&c, CL_MEM_READ_WRITE, sizeof result, NULL);
  OK(clSetKernelArg(kernel, 0, sizeof out, &out));
  size_t global = 64;
  cl_event done;
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &global, NULL, 0, NULL, &done));
  if (c.fixed) OK(clFlush(c.queue));
  OK(clEnqueueReadBuffer(io, out, CL_TRUE, 0, sizeof result, result, 1, &done, NULL));  // <- here
  OK(clReleaseEvent(done));
  OK(clReleaseMemObject(out));
  OK(clReleaseKernel(kernel));
  OK(clReleaseCommandQueue(io));
  return case_close(&c);
}
