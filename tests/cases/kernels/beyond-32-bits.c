// A buffer above 4 GiB, used at its very end by work-items whose ids are above 2^32. Only that page is ever touched.
// expect: marked
// mode: default
#include "marked.h"

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  const size_t size = ((size_t)1 << 32) + 4096;
  SKIP_UNLESS(device_number(CL_DEVICE_MAX_MEM_ALLOC_SIZE) >= size);
  cl_kernel kernel =
      case_kernel(&c, "kernel void mark(global uchar *bytes) { bytes[get_global_id(0)] = 9; }", "mark", "");
  cl_mem buffer = case_buffer(&c, CL_MEM_READ_WRITE, size, NULL);
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));

  const size_t items = 64;
  const size_t offset = size - items + PICK(0, 1);
  // <- kernel-out-of-bounds: 4294971392
  TRY(clEnqueueNDRangeKernel(c.queue, kernel, 1, &offset, &items, &items, 0, NULL, NULL));

  cl_uchar last = 0;
  // <- transfer-out-of-bounds: 4294971392
  TRY(clEnqueueReadBuffer(c.queue, buffer, CL_TRUE, size - PICK(1, 0), 1, &last, 0, NULL, NULL));
  // NVIDIA's driver keeps only 32 bits of the offset.
  REQUIRE(last == 9 || !c.fixed || has_extension("cl_nv_device_attribute_query"));

  RELEASE(buffer);
  RELEASE(kernel);
  return case_close(&c);
}
