// The program extends dot() to float8, and also calls the built-in.
// expect: none
// mode: default
#include "case.h"

static const char *kSource =
    "__attribute__((overloadable)) float dot(float8 x, float8 y) { return dot(x.lo, y.lo) + dot(x.hi, y.hi); }\n"
    "__kernel void work(__global const int *in, __global int *out) {\n"
    "  int i = get_global_id(0);\n"
    "  out[i] = dot((float8)(in[i]), (float8)(1));\n"
    "}\n";

int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  enum { kCount = 16 };
  static int in[kCount], out[kCount];
  for (int i = 0; i < kCount; i++) in[i] = i;

  cl_kernel kernel = case_kernel(&c, kSource, "work", "");
  cl_mem source = case_buffer(&c, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof in, in);
  cl_mem result = case_buffer(&c, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof out, out);
  OK(clSetKernelArg(kernel, 0, sizeof source, &source));
  OK(clSetKernelArg(kernel, 1, sizeof result, &result));
  size_t global = kCount;
  clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);
  OK(clEnqueueReadBuffer(c.queue, result, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));

  OK(clReleaseMemObject(source));
  OK(clReleaseMemObject(result));
  OK(clReleaseKernel(kernel));
  case_close(&c);
  REQUIRE(out[1] == 8);
  return 0;
}
