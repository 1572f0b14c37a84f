// A buffer that is made from an SVM allocation answers CL_MEM_USES_SVM_POINTER with CL_TRUE.
// expect: none
// mode: deep
#include "case.h"

int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  // Several, since one may happen to start on a page.
  enum { kCount = 8,
         kSize = 4000 };
  void *shared[kCount];
  int denials = 0;
  for (int i = 0; i < kCount; i++) {
    shared[i] = clSVMAlloc(c.context, CL_MEM_READ_WRITE, kSize, 0);
    if (!shared[i]) return CASE_SKIP;
    cl_mem buffer = case_buffer(&c, CL_MEM_USE_HOST_PTR, kSize, shared[i]);
    cl_bool uses_svm = CL_FALSE;
    OK(clGetMemObjectInfo(buffer, CL_MEM_USES_SVM_POINTER, sizeof uses_svm, &uses_svm, NULL));
    OK(clReleaseMemObject(buffer));
    denials += !uses_svm;
  }
  for (int i = 0; i < kCount; i++) clSVMFree(c.context, shared[i]);
  case_close(&c);
  REQUIRE(denials == 0);
  return 0;
}
