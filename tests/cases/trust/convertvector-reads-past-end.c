// The input is one vector short, and is read as the operand of __builtin_convertvector.
// expect: kernel-out-of-bounds
// mode: default
#include "case.h"

static const char *kSource =
    "__kernel void work(__global const int *in, __global int *out) {\n"
    "  int i = get_global_id(0);\n"
    "  float4 v = __builtin_convertvector(((__global const int4 *)in)[i], float4);\n"
    "  out[i] = v.w;\n"
    "}\n";

int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  enum { kCount = 16 };
  static int in[kCount], out[kCount];
  for (int i = 0; i < kCount; i++) in[i] = i;

  cl_kernel kernel = case_kernel(&c, kSource, "work", "");
  cl_mem source = case_buffer(&c, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, (c.fixed ? kCount : kCount - 4) * sizeof(int), in);
  cl_mem result = case_buffer(&c, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof out, out);
  OK(clSetKernelArg(kernel, 0, sizeof source, &source));
  OK(clSetKernelArg(kernel, 1, sizeof result, &result));
  size_t global = kCount / 4;
  clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);  // <- here
  OK(clEnqueueReadBuffer(c.queue, result, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));

  OK(clReleaseMemObject(source));
  OK(clReleaseMemObject(result));
  OK(clReleaseKernel(kernel));
  case_close(&c);
  if (c.fixed) REQUIRE(out[3] == 15);
  return 0;
}
