// A search runs off a table that lacks its sentinel. A read that gives zero would keep it going for ever.
// expect: kernel-out-of-bounds
// mode: default
// needs: cpu
// mention: edges
#include "case.h"

static const char *kSource =
    "__kernel void bin_of(__global const float *edges, __global const float *x, __global int *bin) {\n"
    "  int i = get_global_id(0);\n"
    "  size_t k = 0;\n"
    "  while (edges[k] <= x[i]) k++;\n"
    "  bin[i] = k;\n"
    "}\n";

int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  float edges[4] = {1, 2, 3, c.fixed ? 1e30f : 4}, x[4] = {0.5f, 1.5f, 2.5f, 4.5f};
  cl_kernel kernel = case_kernel(&c, kSource, "bin_of", "");
  cl_mem e = case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof edges, edges);
  OK(clSetKernelArg(kernel, 0, sizeof e, &e));
  cl_mem v = case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof x, x);
  OK(clSetKernelArg(kernel, 1, sizeof v, &v));
  cl_mem bin = case_buffer(&c, CL_MEM_READ_WRITE, 16, NULL);
  OK(clSetKernelArg(kernel, 2, sizeof bin, &bin));
  size_t global[] = {4};
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, global, NULL, 0, NULL, NULL));  // <- here
  OK(clFinish(c.queue));
  OK(clReleaseMemObject(e));
  OK(clReleaseMemObject(v));
  OK(clReleaseMemObject(bin));
  OK(clReleaseKernel(kernel));
  return case_close(&c);
}
