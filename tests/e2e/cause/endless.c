// Enqueues argv[1] launches that end, one that never does, and ten more. With "gate", a user event holds all back.
#include "case.h"

static const char* source =
    "kernel void quick(global int *flag) { flag[0] = 0; }\n"
    "kernel void endless(volatile global int *flag) { while (flag[0] == 0) {} }\n";

static void enqueue(const Case* c, cl_kernel kernel, long times) {
  const size_t one = 1;
  while (times-- > 0) OK(clEnqueueNDRangeKernel(c->queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL));
}

int main(int argc, char** argv) {
  Case c = case_open(argc, argv);
  cl_kernel quick = case_kernel(&c, source, "quick", "");
  cl_kernel endless = case_kernel(&c, source, "endless", "");
  cl_mem flag = case_buffer(&c, CL_MEM_READ_WRITE, sizeof(int), NULL);
  OK(clSetKernelArg(quick, 0, sizeof(cl_mem), &flag));
  OK(clSetKernelArg(endless, 0, sizeof(cl_mem), &flag));

  // The driver compiles a kernel at its first launch, which must not count as the hang.
  enqueue(&c, quick, 1);
  OK(clFinish(c.queue));

  if (strcmp(argv[1], "gate") == 0) {
    cl_event gate = clCreateUserEvent(c.context, NULL);
    OK(clEnqueueMarkerWithWaitList(c.queue, 1, &gate, NULL));
  }
  enqueue(&c, quick, strtol(argv[1], NULL, 10));
  enqueue(&c, endless, 1);
  enqueue(&c, quick, 10);
  return case_close(&c);
}
