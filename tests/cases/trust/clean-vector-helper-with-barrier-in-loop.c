// A helper returns a float4, and holds a barrier in a loop whose count is loaded but the same for all work-items.
// silx's median filter has this shape.
// expect: none
// mode: deep
#include "case.h"

static const char *kSource =
    "float4 rotate_round(float4 mine, __local float4 *ring, int turns) {\n"
    "  int me = get_local_id(0);\n"
    "  for (int turn = 0; turn < turns; turn++) {\n"
    "    ring[me] = mine;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    mine = ring[(me + 1) % 8];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  }\n"
    "  return mine;\n"
    "}\n"
    "__kernel void spin(__global float4 *data, __global const int *turns) {\n"
    "  __local float4 ring[8];\n"
    "  size_t i = get_global_id(0);\n"
    "  data[i] = rotate_round(data[i], ring, turns[i]);\n"
    "}\n";

int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  enum { kCount = 8 };
  float data[kCount][4];
  int turns[kCount];
  for (int i = 0; i < kCount; i++) {
    turns[i] = 2;
    for (int lane = 0; lane < 4; lane++) data[i][lane] = i;
  }

  cl_kernel kernel = case_kernel(&c, kSource, "spin", "");
  cl_mem buffers[] = {case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof data, data), case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof turns, turns)};
  for (int i = 0; i < 2; i++) OK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
  size_t size = kCount;
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &size, &size, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(c.queue, buffers[0], CL_TRUE, 0, sizeof data, data, 0, NULL, NULL));
  for (int i = 0; i < kCount; i++) REQUIRE(data[i][3] == (i + 2) % kCount);

  for (int i = 0; i < 2; i++) OK(clReleaseMemObject(buffers[i]));
  OK(clReleaseKernel(kernel));
  return case_close(&c);
}
