// A helper that is not inlined always gets the same local array, so an optimiser may move its address there.
// The program has two units, and each of them gets a copy of the checks' own functions.
// expect: none
// mode: deep
#include "case.h"

static const char *kUnits[] = {
    "int mirrored(int i);\n"
    "__attribute__((noinline)) int pick(__local const int *tile, int i) { return tile[mirrored(i)]; }\n"
    "__kernel void reverse(__global int *cells) {\n"
    "  __local int tile[8];\n"
    "  event_t done = async_work_group_copy(tile, cells, 8, 0);\n"
    "  wait_group_events(1, &done);\n"
    "  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n"
    "  cells[get_local_id(0)] = pick(tile, get_local_id(0));\n"
    "}\n",
    "int mirrored(int i) { return 7 - i; }\n"};

static void reverse_with(const Case *c, cl_kernel kernel) {
  int data[8] = {0, 1, 2, 3, 4, 5, 6, 7};
  cl_mem cells = case_buffer(c, CL_MEM_COPY_HOST_PTR, sizeof data, data);
  OK(clSetKernelArg(kernel, 0, sizeof cells, &cells));
  size_t size = 8;
  OK(clEnqueueNDRangeKernel(c->queue, kernel, 1, NULL, &size, &size, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(c->queue, cells, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL));
  for (int i = 0; i < 8; i++) REQUIRE(data[i] == 7 - i);
  OK(clReleaseMemObject(cells));
  OK(clReleaseKernel(kernel));
}

int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  char whole[1024];
  snprintf(whole, sizeof whole, "%s%s", kUnits[0], kUnits[1]);
  reverse_with(&c, case_kernel(&c, whole, "reverse", ""));

  cl_int status;
  cl_program units[2];
  for (int i = 0; i < 2; i++) {
    units[i] = clCreateProgramWithSource(c.context, 1, &kUnits[i], NULL, &status);
    OK(status);
    OK(clCompileProgram(units[i], 1, &c.device, "", 0, NULL, NULL, NULL, NULL));
  }
  cl_program program = clLinkProgram(c.context, 1, &c.device, "", 2, units, NULL, NULL, &status);
  OK(status);
  cl_kernel kernel = clCreateKernel(program, "reverse", &status);
  OK(status);
  reverse_with(&c, kernel);

  OK(clReleaseProgram(program));
  for (int i = 0; i < 2; i++) OK(clReleaseProgram(units[i]));
  return case_close(&c);
}
