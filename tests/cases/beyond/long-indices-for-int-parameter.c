// 64-bit indices, numpy's default, are uploaded where the kernel reads int; every second index becomes 0.
// expect: buffer-type-mismatch
// mode: default
// mention: long
#include "case.h"

static const char* kSource =
    "__kernel void take(__global const float *a, __global const int *index, __global float *out) {\n"
    "  out[get_global_id(0)] = a[index[get_global_id(0)]];\n"
    "}\n";

int main(int argc, char** argv) {
  Case c = case_open(argc, argv);
  static float a[1000];
  static cl_long wide[1000];
  static cl_int narrow[1000];
  for (int i = 0; i < 1000; i++) wide[i] = narrow[i] = (i * 377 + 11) % 1000;
  cl_kernel kernel = case_kernel(&c, kSource, "take", "");
  cl_mem in = case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof a, a);
  OK(clSetKernelArg(kernel, 0, sizeof in, &in));
  cl_mem index = case_buffer(&c, CL_MEM_COPY_HOST_PTR, c.fixed ? sizeof narrow : sizeof wide,
                             c.fixed ? (void*)narrow : (void*)wide);
  OK(clSetKernelArg(kernel, 1, sizeof index, &index));
  cl_mem out = case_buffer(&c, CL_MEM_READ_WRITE, sizeof a, NULL);
  OK(clSetKernelArg(kernel, 2, sizeof out, &out));
  size_t global[] = {1000};
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, global, NULL, 0, NULL, NULL));  // <- here
  OK(clFinish(c.queue));
  OK(clReleaseMemObject(in));
  OK(clReleaseMemObject(index));
  OK(clReleaseMemObject(out));
  OK(clReleaseKernel(kernel));
  return case_close(&c);
}
