// A gather overruns and its launch is complete; the host then crashes for another reason before it waits.
// expect: kernel-out-of-bounds
// mode: default
// needs: dies
// mention: src
#include <unistd.h>
#include "case.h"

static const char *kSource =
    "__kernel void gather(__global const int *src, __global int *at) { at[get_global_id(0)] = src[at[get_global_id(0)]]; }\n";

int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  int a[4] = {0}, index[4] = {0, 1, 2, c.fixed ? 3 : 400};
  cl_kernel kernel = case_kernel(&c, kSource, "gather", "");
  cl_mem src = case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof a, a);
  OK(clSetKernelArg(kernel, 0, sizeof src, &src));
  cl_mem at = case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof index, index);
  OK(clSetKernelArg(kernel, 1, sizeof at, &at));
  size_t global[] = {4};
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, global, NULL, 0, NULL, NULL));  // <- here
  OK(clFlush(c.queue));
  sleep(3);
  if (!c.fixed) abort();
  OK(clFinish(c.queue));
  OK(clReleaseMemObject(src));
  OK(clReleaseMemObject(at));
  OK(clReleaseKernel(kernel));
  return case_close(&c);
}
