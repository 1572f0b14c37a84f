// The surplus work-items of a rounded-up range return before a barrier. A driver may then run them on with the rest
// of their group, so that the guarded store overruns.
// expect: barrier-divergence | kernel-out-of-bounds
// mode: default
#include "case.h"

static const char *kSource =
    "__kernel void shift(__global int *out, int count) {\n"
    "  __local int base;\n"
    "  int i = get_global_id(0);\n"
    "#ifndef FIXED\n"
    "  if (i >= count) return;\n"
    "#endif\n"
    "  if (get_local_id(0) == 0) base = 1000;\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "#ifdef FIXED\n"
    "  if (i >= count) return;\n"
    "#endif\n"
    "  out[i] = base + i;\n"
    "}\n";

int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  enum { kCount = 100,
         kRange = 128 };
  int all[kRange] = {0}, count = kCount, spilled = 0;
  cl_int status;

  // The kernel gets the first 100 elements alone; the other 28 show what it wrote past them.
  cl_kernel kernel = case_kernel(&c, kSource, "shift", c.fixed ? "-DFIXED" : "");
  cl_mem whole = case_buffer(&c, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof all, all);
  cl_buffer_region front = {0, kCount * sizeof(int)};
  cl_mem out = clCreateSubBuffer(whole, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &front, &status);
  OK(status);
  OK(clSetKernelArg(kernel, 0, sizeof out, &out));
  OK(clSetKernelArg(kernel, 1, sizeof count, &count));
  size_t global = kRange, local = 64;
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));  // <- here
  OK(clEnqueueReadBuffer(c.queue, whole, CL_TRUE, 0, sizeof all, all, 0, NULL, NULL));
  for (int i = kCount; i < kRange; i++) spilled += all[i] != 0;
  printf("%d elements written past the end\n", spilled);
  if (c.fixed) REQUIRE(spilled == 0 && all[kCount - 1] == 1000 + kCount - 1);

  OK(clReleaseMemObject(out));
  OK(clReleaseMemObject(whole));
  OK(clReleaseKernel(kernel));
  return case_close(&c);
}
