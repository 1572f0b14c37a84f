// The buffer is one element short. The index comes from one of two overloads in another compiled unit.
// expect: kernel-out-of-bounds
// mode: default
#include "case.h"

static const char *kUnits[] = {
    "__attribute__((overloadable)) int slot(int i);\n"
    "__attribute__((overloadable)) int slot(uint i);\n"
    "__kernel void work(__global int *out) { out[slot((uint)get_global_id(0))] = 1; }\n",
    "__attribute__((overloadable)) int slot(int i) { return i; }\n"
    "__attribute__((overloadable)) int slot(uint i) { return i + 1; }\n"};

int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  cl_int status;
  cl_program units[2];
  for (int i = 0; i < 2; i++) {
    units[i] = clCreateProgramWithSource(c.context, 1, &kUnits[i], NULL, &status);
    OK(status);
    OK(clCompileProgram(units[i], 1, &c.device, "", 0, NULL, NULL, NULL, NULL));
  }
  cl_program program = clLinkProgram(c.context, 1, &c.device, "", 2, units, NULL, NULL, &status);
  OK(status);
  cl_kernel kernel = clCreateKernel(program, "work", &status);
  OK(status);
  size_t global = 15;
  cl_mem out = case_buffer(&c, CL_MEM_WRITE_ONLY, (global + c.fixed) * sizeof(int), NULL);
  OK(clSetKernelArg(kernel, 0, sizeof out, &out));
  clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);  // <- here
  OK(clFinish(c.queue));

  OK(clReleaseMemObject(out));
  OK(clReleaseKernel(kernel));
  OK(clReleaseProgram(program));
  for (int i = 0; i < 2; i++) OK(clReleaseProgram(units[i]));
  return case_close(&c);
}
