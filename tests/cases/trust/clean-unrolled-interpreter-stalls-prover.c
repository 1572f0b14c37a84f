// A small interpreter is unrolled 64 times. Each step switches on loaded data, and guards its table look-up with sums
// of earlier state, which makes its proof hard.
// expect: none
// mode: default
#include "case.h"

static const char *kSource =
    "#define STEP(p, q, r, s, k) switch (code[(k) & 15] + w) { \\\n"
    "  case 1: if (p + q < 16) { p += q; w = table[p]; } break; \\\n"
    "  case 2: if (p > r && p < 16) { p -= r; w = table[p]; } break; \\\n"
    "  case 3: if (p + s + 1 < 16) w = table[p += s + 1]; }\n"
    "#define X4(k) STEP(a, b, c, d, k) STEP(d, a, b, c, k + 1) STEP(c, d, a, b, k + 2) STEP(b, c, d, a, k + 3)\n"
    "#define X16 X4(0) X4(4) X4(8) X4(12)\n"
    "#define X64 X16 X16 X16 X16\n"
    "__kernel void interpret(__global const uint *code, __global const uint *table, __global uint *out) {\n"
    "  size_t i = get_global_id(0);\n"
    "  uint w = code[i], a = 1, b = 2, c = 3, d = 4;\n"
    "  X64\n"
    "  out[i] = table[(a + b + c + d) & 15];\n"
    "}\n";

int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  enum { kCount = 16 };
  cl_uint code[kCount], table[kCount], out[kCount];
  for (int i = 0; i < kCount; i++) code[i] = i, table[i] = 77;

  cl_kernel kernel = case_kernel(&c, kSource, "interpret", "");
  cl_mem buffers[] = {case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof code, code), case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof table, table),
                      case_buffer(&c, 0, sizeof out, NULL)};
  for (int i = 0; i < 3; i++) OK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
  size_t size = kCount;
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &size, &size, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(c.queue, buffers[2], CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));
  for (int i = 0; i < kCount; i++) REQUIRE(out[i] == 77);

  for (int i = 0; i < 3; i++) OK(clReleaseMemObject(buffers[i]));
  OK(clReleaseKernel(kernel));
  return case_close(&c);
}
