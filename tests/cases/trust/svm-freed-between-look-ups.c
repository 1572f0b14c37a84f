// A kernel follows a pointer into allocations that are made and freed between its launches. At last it is given one
// that has been freed, while hundreds of others are live.
// expect: kernel-out-of-bounds | use-after-release
// mode: default
#include "case.h"

static const char *kSource =
    "typedef struct { __global int *target; } Link;\n"
    "__kernel void follow(__global Link *link) { link->target[1]++; }\n";

enum { kCount = 300 };

static void follow(Case *c, cl_kernel kernel, int **link, int *target, int declares) {
  OK(clEnqueueSVMMemcpy(c->queue, CL_TRUE, link, &target, sizeof target, 0, NULL, NULL));
  void *declared = declares ? (void *)target : (void *)link;
  OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof declared, &declared));
  size_t one = 1;
  OK(clEnqueueNDRangeKernel(c->queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));  // <- here
  OK(clFinish(c->queue));
}

int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  cl_device_svm_capabilities svm = 0;
  clGetDeviceInfo(c.device, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, NULL);
  // With system SVM every address may be valid.
  if (svm == 0 || (svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0) return CASE_SKIP;

  cl_kernel kernel = case_kernel(&c, kSource, "follow", "");
  int **link = clSVMAlloc(c.context, CL_MEM_READ_WRITE, sizeof *link, 0);
  OK(clSetKernelArgSVMPointer(kernel, 0, link));
  int *targets[kCount];
  for (int i = 0; i < kCount; i++) {
    if (i % 3 == 2) clSVMFree(c.context, targets[i - 1]);
    targets[i] = clSVMAlloc(c.context, CL_MEM_READ_WRITE, (2 + i % 5) * sizeof(int), 0);
    follow(&c, kernel, link, targets[i], 1);
  }
  if (!c.fixed) clSVMFree(c.context, targets[0]);
  follow(&c, kernel, link, targets[0], c.fixed);

  for (int i = !c.fixed; i < kCount; i++) {
    if (i % 3 != 1) clSVMFree(c.context, targets[i]);
  }
  clSVMFree(c.context, link);
  OK(clReleaseKernel(kernel));
  return case_close(&c);
}
