// PoCL adds $POCL_EXTRA_BUILD_FLAGS to every build, and the kernel computes with a macro that is defined there.
// expect: none
// mode: default
#include "case.h"

static const char *kSource =
    "#ifndef TILE\n"
    "#define TILE 1\n"
    "#endif\n"
    "__kernel void work(__global int *out) { out[out[1]] = TILE; }\n";

int main(int argc, char **argv) {
  setenv("POCL_EXTRA_BUILD_FLAGS", "-DTILE=2", 1);
  Case c = case_open(argc, argv);
  char name[256];
  OK(clGetPlatformInfo(c.platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
  if (!strstr(name, "Portable")) return CASE_SKIP;
  int out[2] = {0, 0};
  cl_kernel kernel = case_kernel(&c, kSource, "work", "");
  cl_mem buffer = case_buffer(&c, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof out, out);
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  OK(clEnqueueTask(c.queue, kernel, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(c.queue, buffer, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));
  OK(clReleaseMemObject(buffer));
  OK(clReleaseKernel(kernel));
  case_close(&c);
  REQUIRE(out[0] == 2);
  return 0;
}
