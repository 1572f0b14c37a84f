// Each of many launches waits for a user event of its own.
// expect: none
// mode: api
#include "case.h"

static void gated(Case *c, int count) {
  cl_event *gates = malloc(count * sizeof *gates);
  cl_kernel kernel = case_kernel(c, "__kernel void work(__global int *out) { out[0] = 1; }", "work", "");
  cl_mem out = case_buffer(c, CL_MEM_WRITE_ONLY, sizeof(int), NULL);
  OK(clSetKernelArg(kernel, 0, sizeof out, &out));
  for (int i = 0; i < count; i++) {
    gates[i] = clCreateUserEvent(c->context, NULL);
    OK(clEnqueueTask(c->queue, kernel, 1, &gates[i], NULL));
  }
  for (int i = 0; i < count; i++) OK(clSetUserEventStatus(gates[i], CL_COMPLETE));
  OK(clFinish(c->queue));
  for (int i = 0; i < count; i++) OK(clReleaseEvent(gates[i]));
  OK(clReleaseMemObject(out));
  OK(clReleaseKernel(kernel));
  free(gates);
}

int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  gated(&c, 20000);
  return case_close(&c);
}
