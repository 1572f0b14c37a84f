// One helper takes generic pointers to global, local and private memory, and runs past each in turn.
// expect: marked
// mode: default
#include "marked.h"

static const char* const kSource =
    "int element(const int *from, int index) { return from[index]; }\n"
    "kernel void gather(global int *out, global const int *indices) {\n"
    "  local int tile[4];\n"
    "  int own[3] = {1, 2, 3};\n"
    "  for (int i = 0; i < 4; i++) tile[i] = 10 * i;\n"
    "  const int *chosen = indices[0] == 0 ? (const int *)indices : indices[0] == 1 ? (const int *)tile : own;\n"
    "  out[0] = element(chosen, indices[1]);\n"
    "}\n";

static cl_int gather(cl_kernel kernel, cl_int space, cl_int index) {
  cl_int indices[] = {space, index}, result = 0;
  cl_mem in = case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof indices, indices), out = new_buffer(0, sizeof result);
  OK(clSetKernelArg(kernel, 0, sizeof out, &out));
  OK(clSetKernelArg(kernel, 1, sizeof in, &in));
  OK(launch(kernel, 1));
  OK(clEnqueueReadBuffer(c.queue, out, CL_TRUE, 0, sizeof result, &result, 0, NULL, NULL));
  RELEASE(in);
  RELEASE(out);
  return result;
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  SKIP_UNLESS(device_number(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT));
  cl_kernel kernel = case_kernel(&c, kSource, "gather", "-cl-std=CL3.0");
  REQUIRE(gather(kernel, 0, PICK(1, 2)) == PICK(1, 0));   // <- kernel-out-of-bounds: indices 8
  REQUIRE(gather(kernel, 1, PICK(3, 4)) == PICK(30, 0));  // <- kernel-out-of-bounds: tile 16
  REQUIRE(gather(kernel, 2, PICK(2, 3)) == PICK(3, 0));   // <- kernel-out-of-bounds: own 12
  RELEASE(kernel);
  return case_close(&c);
}
