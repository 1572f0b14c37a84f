// SVM calls with pointers, ranges and flags that no live allocation of the context backs.
// expect: marked
// mode: api
#include "marked.h"

static char data[256];

static char* allocate(cl_context context) { return clSVMAlloc(context, CL_MEM_READ_WRITE, 256, 0); }

static cl_int clear(void* pointer, size_t size) {
  return clEnqueueSVMMemFill(c.queue, pointer, data, 1, size, 0, NULL, NULL);
}

static void allocating(void) {
  // <- invalid-argument: CL_MEM_SVM_ATOMICS
  clSVMFree(c.context, clSVMAlloc(c.context, PICK(0, CL_MEM_SVM_ATOMICS), 64, 0));
  // <- invalid-argument: alignment 24
  clSVMFree(c.context, clSVMAlloc(c.context, 0, 64, PICK(32, 24)));
  // <- invalid-argument: size 0
  void* none = clSVMAlloc(c.context, 0, PICK(64, 0), 0);
  // <- svm-invalid-pointer: NULL clSVMAlloc
  TRY(clear(none, 64));
  OK(clFinish(c.queue));
  clSVMFree(c.context, none);
  // <- object-leak: clSVMFree 256
  char* kept = allocate(c.context);
  if (c.fixed) clSVMFree(c.context, kept);
}

static void commands(char* shared, cl_kernel kernel) {
  // <- svm-invalid-pointer: NULL
  TRY(clEnqueueSVMMap(c.queue, CL_TRUE, CL_MAP_READ, PICK(shared, NULL), 256, 0, NULL, NULL));
  // <- invalid-unmap: SVM
  TRY(clEnqueueSVMUnmap(c.queue, shared, 0, NULL, NULL));
  // <- svm-invalid-pointer: 1 past 256
  TRY(clEnqueueSVMMemcpy(c.queue, CL_TRUE, data, shared + 128, PICK(128, 129), 0, NULL, NULL));
  // <- transfer-out-of-bounds: share 1
  TRY(clEnqueueSVMMemcpy(c.queue, CL_TRUE, shared, shared + PICK(64, 63), 64, 0, NULL, NULL));
  // <- svm-invalid-pointer: count CL_DEVICE_SVM_FINE_GRAIN_SYSTEM
  TRY(clSetKernelArgSVMPointer(kernel, 0, PICK(shared + 256, data)));
  const void* declared[2] = {shared, PICK(shared + 255, data)};
  // <- svm-invalid-pointer: clSetKernelExecInfo
  TRY(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof declared, declared));
  OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof declared[0], declared));

  cl_context second = new_context();
  char* foreign = allocate(second);
  // <- svm-invalid-pointer: context #2
  TRY(clSetKernelArgSVMPointer(kernel, 0, PICK(shared, foreign)));
  clSVMFree(second, foreign);
  RELEASE(second);
}

static void freeing(cl_kernel kernel) {
  char* shared = allocate(c.context);
  OK(clSetKernelArgSVMPointer(kernel, 0, shared));
  if (!c.fixed) {
    clSVMFree(c.context, shared + 4);  // <- svm-invalid-pointer: 4 past
    clSVMFree(c.context, data);        // <- svm-invalid-pointer: clSVMAlloc
    clSVMFree(c.context, shared);
  }
  // <- svm-invalid-pointer: count freed
  TRY(launch(kernel, 16));
  // <- svm-invalid-pointer: src_ptr freed
  TRY(clEnqueueSVMMemcpy(c.queue, CL_TRUE, data, shared, 64, 0, NULL, NULL));
  // <- svm-invalid-pointer: clSVMFree freed
  clSVMFree(c.context, shared);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  const cl_ulong svm = device_number(CL_DEVICE_SVM_CAPABILITIES);
  SKIP_UNLESS(svm != 0 && (svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) == 0);
  cl_kernel kernel = case_kernel(&c, kCountSource, "count", "");
  const cl_int first = 0;
  OK(clSetKernelArg(kernel, 1, sizeof first, &first));
  char* shared = allocate(c.context);
  commands(shared, kernel);
  freeing(kernel);
  allocating();
  clSVMFree(c.context, shared);
  RELEASE(kernel);
  return case_close(&c);
}
