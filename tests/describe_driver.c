/* Prints what the tests must know about the driver under test, as JSON. */
#include "marked.h"

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  char platform[256];
  OK(clGetPlatformInfo(c.platform, CL_PLATFORM_NAME, sizeof platform, platform, NULL));
  printf("{\"platform\": \"%s\", \"is_cpu\": %d, \"has_native_kernels\": %d, \"has_system_svm\": %d}\n", platform,
         (device_number(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0,
         (device_number(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL) != 0,
         (device_number(CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0);
  return case_close(&c);
}
