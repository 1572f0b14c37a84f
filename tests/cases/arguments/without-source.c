// Arguments that are wrong or missing, in the mode that does not read the kernel's source.
// expect: marked
// mode: api
#include "marked.h"

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  cl_kernel kernel = case_kernel(&c, kCountSource, "count", "");
  cl_mem out = new_buffer(0, 64);
  const cl_long first = 0;
  // <- kernel-arg-unset: count argument 0 either
  if (!c.fixed) launch(kernel, 16);
  // <- invalid-argument: count 2
  TRY(clSetKernelArg(kernel, PICK(0, 2), sizeof out, &out));
  OK(clSetKernelArg(kernel, 0, sizeof out, &out));
  cl_kernel clone = clCloneKernel(kernel, NULL);
  // <- invalid-argument: count argument 1 8
  TRY(clSetKernelArg(kernel, 1, PICK(sizeof(cl_int), sizeof first), &first));
  // <- kernel-arg-unset: argument 1 CL_INVALID_ARG_SIZE
  TRY(launch(kernel, 16));

  if (c.fixed) OK(clSetKernelArg(clone, 1, sizeof(cl_int), &first));
  // <- kernel-arg-unset: argument 1
  TRY(launch(clone, 16));
  OK(clFinish(c.queue));
  RELEASE(clone);
  RELEASE(kernel);
  RELEASE(out);
  return case_close(&c);
}
