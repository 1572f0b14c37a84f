// With cl_qcom_ext_host_ptr, host_ptr is a short-lived descriptor of the memory, and not the memory itself.
// expect: none
// mode: default
// needs: vendor-layer
#include <CL/cl_ext.h>
#include "case.h"

enum { kCount = 1024 };
static const char *kSource = "__kernel void fill(__global float4 *out) { out[get_global_id(0)] = 1.0f; }\n";

static __attribute__((noinline)) cl_mem wrap(const Case *c, void *pages, size_t size) {
  struct {
    _Alignas(16) void *before;  // so that the descriptor has just the alignment of its own type
    cl_mem_ion_host_ptr descriptor;
  } local = {NULL, {{CL_MEM_ION_HOST_PTR_QCOM, CL_MEM_HOST_UNCACHED_QCOM}, -1, pages}};
  return case_buffer(c, CL_MEM_USE_HOST_PTR | CL_MEM_EXT_HOST_PTR_QCOM, size, &local.descriptor);
}

int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  char extensions[8192];
  OK(clGetDeviceInfo(c.device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
  if (!strstr(extensions, "cl_qcom_ion_host_ptr")) return case_close(&c), CASE_SKIP;

  size_t global = kCount, size = kCount * sizeof(cl_float4);
  void *pages = aligned_alloc(4096, size);
  cl_mem buffer = wrap(&c, pages, size);
  cl_kernel kernel = case_kernel(&c, kSource, "fill", "");
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL));
  static float out[4 * kCount];
  OK(clEnqueueReadBuffer(c.queue, buffer, CL_TRUE, 0, size, out, 0, NULL, NULL));
  REQUIRE(out[4 * kCount - 1] == 1.0f);

  OK(clReleaseMemObject(buffer));
  OK(clReleaseKernel(kernel));
  free(pages);
  return case_close(&c);
}
