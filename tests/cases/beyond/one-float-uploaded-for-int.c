// One float is uploaded where the kernel reads an int.
// expect: buffer-type-mismatch
// mode: default
#include "case.h"

static const char* kSource =
    "__kernel void add(__global int *a, __global int *b, __global int *c) { c[0] = a[0] + b[0]; }\n";

int main(int argc, char** argv) {
  Case c = case_open(argc, argv);
  float wrong = 1;
  int right = 1, five = 5;
  cl_kernel kernel = case_kernel(&c, kSource, "add", "");
  cl_mem a = case_buffer(&c, CL_MEM_COPY_HOST_PTR, 4, c.fixed ? (void*)&right : (void*)&wrong);
  OK(clSetKernelArg(kernel, 0, sizeof a, &a));
  cl_mem b = case_buffer(&c, CL_MEM_COPY_HOST_PTR, 4, &five);
  OK(clSetKernelArg(kernel, 1, sizeof b, &b));
  cl_mem out = case_buffer(&c, CL_MEM_READ_WRITE, 4, NULL);
  OK(clSetKernelArg(kernel, 2, sizeof out, &out));
  size_t global[] = {1};
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, global, NULL, 0, NULL, NULL));  // <- here
  OK(clFinish(c.queue));
  OK(clReleaseMemObject(a));
  OK(clReleaseMemObject(b));
  OK(clReleaseMemObject(out));
  OK(clReleaseKernel(kernel));
  return case_close(&c);
}
