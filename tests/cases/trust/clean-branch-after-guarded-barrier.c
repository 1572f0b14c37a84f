// The whole body, with its barrier, is under a guard that every work-item passes, and it ends in an if-else on data.
// Rodinia's streamcluster has this shape.
// expect: none
// mode: default
#include "case.h"

static const char *kSource =
    "__kernel void split(__global const int *values, __global const int *slots, __global char *is_low, __global int *highs, int count) {\n"
    "  __local int pivot;\n"
    "  int i = get_global_id(0);\n"
    "  if (i < count) {\n"
    "    if (get_local_id(0) == 0) pivot = values[0];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (values[i] < pivot) is_low[i] = 1;\n"
    "    else highs[slots[i]] = 1;\n"
    "  }\n"
    "}\n";

int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  enum { kCount = 16 };
  int values[kCount], slots[kCount], highs[kCount] = {0}, count = kCount, wrong = 0;
  char is_low[kCount] = {0};
  for (int i = 0; i < kCount; i++) values[i] = i % 2 ? 1 : 9, slots[i] = i;

  cl_kernel kernel = case_kernel(&c, kSource, "split", "");
  cl_mem buffers[] = {case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof values, values), case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof slots, slots),
                      case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof is_low, is_low), case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof highs, highs)};
  for (int i = 0; i < 4; i++) OK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
  OK(clSetKernelArg(kernel, 4, sizeof count, &count));
  size_t size = kCount;
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &size, &size, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(c.queue, buffers[2], CL_TRUE, 0, sizeof is_low, is_low, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(c.queue, buffers[3], CL_TRUE, 0, sizeof highs, highs, 0, NULL, NULL));
  for (int i = 0; i < kCount; i++) wrong += is_low[i] != i % 2 || highs[i] == i % 2;
  printf("%d of %d wrong\n", wrong, kCount);

  for (int i = 0; i < 4; i++) OK(clReleaseMemObject(buffers[i]));
  OK(clReleaseKernel(kernel));
  case_close(&c);
  REQUIRE(wrong == 0);
  return 0;
}
