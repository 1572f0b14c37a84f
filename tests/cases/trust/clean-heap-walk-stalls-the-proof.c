// A walk down an implicit binary tree starts at a loaded node, which makes its proof hard.
// expect: none
// mode: default
#include "case.h"

static const char *kSource =
    "__kernel void leftmost(__global const uint *start, __global uint *hits, uint n) {\n"
    "  uint node = start[get_global_id(0)];\n"
    "  while (node * 2 < n) node *= 2;\n"
    "  atomic_inc(&hits[node]);\n"
    "}\n";

int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  enum { kCount = 1024,
         kNodes = 1 << 20 };
  static cl_uint start[kCount], hits[kNodes];
  for (int i = 0; i < kCount; i++) start[i] = i + 1;

  cl_kernel kernel = case_kernel(&c, kSource, "leftmost", "");
  cl_mem in = case_buffer(&c, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof start, start);
  cl_mem out = case_buffer(&c, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof hits, hits);
  OK(clSetKernelArg(kernel, 0, sizeof in, &in));
  OK(clSetKernelArg(kernel, 1, sizeof out, &out));
  size_t global = kCount, local = 64;
  for (cl_uint round = 0; round < 2; round++) {
    cl_uint n = kNodes - round;
    OK(clSetKernelArg(kernel, 2, sizeof n, &n));
    OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
    OK(clFinish(c.queue));
  }

  OK(clReleaseMemObject(in));
  OK(clReleaseMemObject(out));
  OK(clReleaseKernel(kernel));
  return case_close(&c);
}
