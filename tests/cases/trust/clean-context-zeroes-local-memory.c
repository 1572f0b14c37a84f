// A context with cl_khr_initialize_memory zeroes local memory, so a counter there needs no first store.
// expect: none
// mode: deep
// needs: vendor-layer
#include "case.h"

enum { kMemoryInitialize = 0x2030,
       kInitializeLocal = 1 };
static const char *kSource =
    "__kernel void count(__global int *out) {\n"
    "  __local int seen;\n"
    "  atomic_inc(&seen);\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  out[get_global_id(0)] = seen + 1;\n"
    "}\n";

int main(int argc, char **argv) {
  Case plain = case_open(argc, argv), c = plain;
  char extensions[8192];
  OK(clGetDeviceInfo(c.device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
  case_close(&plain);
  if (!strstr(extensions, "cl_khr_initialize_memory")) return CASE_SKIP;
  cl_context_properties properties[] = {kMemoryInitialize, kInitializeLocal, 0};
  REQUIRE(c.context = clCreateContext(properties, 1, &c.device, NULL, NULL, NULL));
  REQUIRE(c.queue = clCreateCommandQueue(c.context, c.device, 0, NULL));

  size_t global = 16;
  cl_kernel kernel = case_kernel(&c, kSource, "count", "");
  cl_mem out = case_buffer(&c, CL_MEM_WRITE_ONLY, global * sizeof(int), NULL);
  OK(clSetKernelArg(kernel, 0, sizeof out, &out));
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &global, &global, 0, NULL, NULL));
  OK(clFinish(c.queue));
  OK(clReleaseMemObject(out));
  OK(clReleaseKernel(kernel));
  return case_close(&c);
}
