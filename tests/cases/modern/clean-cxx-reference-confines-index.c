// In C++ for OpenCL, a helper brings the index back inside through a reference.
// expect: none
// mode: default
// It skips where the driver refuses -cl-std=CLC++, as PoCL does; Intel's CPU runtime takes it.
#include "case.h"

static const char* kSource =
    "void wrap(int &at) { at %= 60; }\n"
    "__kernel void work(__global int *unused, __global int *out) {\n"
    "  int at = get_global_id(0) + 1;\n"
    "  wrap(at);\n"
    "  out[at] = 1;\n"
    "}\n";

int main(int argc, char** argv) {
  Case c = case_open(argc, argv);
  const char* empty = "__kernel void empty(__global int *p) {}";
  cl_program trial = clCreateProgramWithSource(c.context, 1, &empty, NULL, NULL);
  if (clBuildProgram(trial, 1, &c.device, "-cl-std=CLC++", NULL, NULL) != CL_SUCCESS) return CASE_SKIP;
  OK(clReleaseProgram(trial));
  int values[32] = {0};
  int out[60] = {0};
  size_t global = 60, local = 1;

  cl_kernel kernel = case_kernel(&c, kSource, "work", "-cl-std=CLC++");
  cl_mem data = case_buffer(&c, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof values, values);
  cl_mem result = case_buffer(&c, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof out, out);
  OK(clSetKernelArg(kernel, 0, sizeof data, &data));
  OK(clSetKernelArg(kernel, 1, sizeof result, &result));
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(c.queue, result, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));
  REQUIRE(out[0] == 1);

  OK(clReleaseMemObject(data));
  OK(clReleaseMemObject(result));
  OK(clReleaseKernel(kernel));
  return case_close(&c);
}
