/* One launch that reads past a buffer. Built as a library too, whose entry point is then `run`. */
#include "counted.h"

int run(void) {
  const char* source = "kernel void last(global int *data) { data[0] = data[data[0]]; }";
  cl_int data[3] = {3};
  size_t items = 1;
  Case c = counted_open();
  cl_program program = CL(CreateProgramWithSource)(c.context, 1, &source, NULL, NULL);
  OK(CL(BuildProgram)(program, 0, NULL, "", NULL, NULL));
  cl_kernel kernel = CL(CreateKernel)(program, "last", NULL);
  cl_mem buffer = CL(CreateBuffer)(c.context, CL_MEM_COPY_HOST_PTR, sizeof data, data, NULL);
  OK(CL(SetKernelArg)(kernel, 0, sizeof buffer, &buffer));
  OK(CL(EnqueueNDRangeKernel)(c.queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
  OK(CL(Finish)(c.queue));
  OK(CL(ReleaseMemObject)(buffer));
  OK(CL(ReleaseKernel)(kernel));
  OK(CL(ReleaseProgram)(program));
  return counted_close(&c);
}

int main(void) { return run(); }
