/* Reads one element past a buffer, or with the argument "fixed" does not. */
#include "case.h"

static const char* source =
    "kernel void shift(global const int *in, global int *out, int by) {\n"
    "  size_t i = get_global_id(0);\n"
    "  out[i] = in[i + by];\n"
    "}\n";

int main(int argc, char** argv) {
  Case c = case_open(argc, argv);
  cl_int data[15] = {0}, by = c.fixed ? 0 : 1;
  size_t items = 15;
  cl_kernel kernel = case_kernel(&c, source, "shift", "");
  cl_mem in = case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof data, data);
  cl_mem out = case_buffer(&c, CL_MEM_READ_WRITE, sizeof data, NULL);
  OK(clSetKernelArg(kernel, 0, sizeof in, &in));
  OK(clSetKernelArg(kernel, 1, sizeof out, &out));
  OK(clSetKernelArg(kernel, 2, sizeof by, &by));
  for (int round = 0; round < 3; round++) {
    OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
  }
  OK(clFinish(c.queue));
  OK(clReleaseMemObject(in));
  if (!getenv("LEAK")) OK(clReleaseMemObject(out));
  OK(clReleaseKernel(kernel));
  return case_close(&c);
}
