// Tries every device type and releases whatever came back, as clinfo does. PoCL returns a context even when it fails.
// expect: none
// mode: api
#include "case.h"

int main(int argc, char** argv) {
  Case c = case_open(argc, argv);
  case_close(&c);  // PoCL 3.1 aborts when it releases an empty context beside a real one
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)c.platform, 0};
  const cl_device_type types[] = {CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR,
                                  CL_DEVICE_TYPE_ALL};
  for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
    cl_context context = clCreateContextFromType(properties, types[i], NULL, NULL, NULL);
    if (context) OK(clReleaseContext(context));
  }
  return 0;
}
