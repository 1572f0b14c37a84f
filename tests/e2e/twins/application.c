/* What an application can do around a kernel that needs a twin. The first argument names a scenario. */
#include <unistd.h>

#include "case.h"

enum { kCount = 16 };

static const char* const kGather =
    "__kernel void gather(__global int* out, __global const int* in) {\n"
    "  out[get_global_id(0)] = in[in[get_global_id(0)] + 1];\n"
    "}\n";

static Case c;

/* The last work-item reads past `in`; and every work-item past `out_count` writes past `out`. */
static cl_mem launch(cl_kernel kernel, size_t out_count, cl_event wait, cl_event* done) {
  int ramp[kCount];
  for (int i = 0; i < kCount; i++) ramp[i] = i;
  cl_mem out = case_buffer(&c, 0, out_count * sizeof(int), NULL);
  cl_mem in = case_buffer(&c, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof ramp, ramp);
  const size_t items = kCount;
  OK(clSetKernelArg(kernel, 0, sizeof out, &out));
  OK(clSetKernelArg(kernel, 1, sizeof in, &in));
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &items, NULL, wait ? 1 : 0, wait ? &wait : NULL, done));
  OK(clReleaseMemObject(in));
  OK(clReleaseKernel(kernel));
  return out;
}

static void require_result(cl_mem out) {
  int first[2];
  OK(clEnqueueReadBuffer(c.queue, out, CL_TRUE, 0, sizeof first, first, 0, NULL, NULL));
  REQUIRE(first[0] == 1 && first[1] == 2);
  OK(clReleaseMemObject(out));
}

static void behind_user_event(void) {
  OK(clReleaseCommandQueue(c.queue));
  c.queue = clCreateCommandQueue(c.context, c.device, CL_QUEUE_PROFILING_ENABLE, NULL);
  cl_command_queue other = clCreateCommandQueue(c.context, c.device, 0, NULL);
  cl_event gate = clCreateUserEvent(c.context, NULL), done;
  cl_mem out = launch(case_kernel(&c, kGather, "gather", ""), kCount, gate, &done);
  OK(clFinish(other));
  OK(clReleaseCommandQueue(other));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clWaitForEvents(1, &done));

  cl_command_type type;
  cl_ulong start, end;
  OK(clGetEventInfo(done, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
  OK(clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
  OK(clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
  REQUIRE(type == CL_COMMAND_NDRANGE_KERNEL && start <= end);
  OK(clReleaseEvent(done));
  OK(clReleaseEvent(gate));
  require_result(out);
}

static void write_file(const char* path, const void* bytes, size_t size) {
  FILE* file = fopen(path, "wb");
  REQUIRE(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

/* Builds from a header that is gone before the launch, and saves the binary after it. */
static void save_binary(void) {
  write_file("gather.h", kGather, strlen(kGather));
  const char* source = "#include \"gather.h\"\n";
  cl_program program = clCreateProgramWithSource(c.context, 1, &source, NULL, NULL);
  OK(clBuildProgram(program, 0, NULL, "-I .", NULL, NULL));
  cl_kernel kernel = clCreateKernel(program, "gather", NULL);
  REQUIRE(unlink("gather.h") == 0);
  size_t size;
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  unsigned char* binary = malloc(size);
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
  write_file("gather.bin", binary, size);
  free(binary);
  require_result(launch(kernel, kCount, NULL, NULL));
  OK(clReleaseProgram(program));
}

static void load_binary(size_t out_count) {
  static unsigned char bytes[1 << 22];
  FILE* file = fopen("gather.bin", "rb");
  REQUIRE(file);
  const size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  const unsigned char* binary = bytes;
  cl_program program = clCreateProgramWithBinary(c.context, 1, &c.device, &size, &binary, NULL, NULL);
  OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  require_result(launch(clCreateKernel(program, "gather", NULL), out_count, NULL, NULL));
  OK(clReleaseProgram(program));
}

/* The two twins have reports of different sizes. Only one launch in each of two series is wrong. */
static void series(void) {
  static const char* const kSource =
      "#define FOUR(x) x x x x\n"
      "__kernel void narrow(__global int* out, __global const int* in, int by) {\n"
      "  out[get_global_id(0)] = in[in[get_global_id(0)] + by];\n"
      "}\n"
      "__kernel void wide(__global int* out, __global const int* in, int by) {\n"
      "  FOUR(FOUR(out[get_global_id(0)] += in[in[get_global_id(0)] + by]; out[get_global_id(0)] ^= in[in[0]];))\n"
      "}\n";
  const cl_kernel kernels[] = {case_kernel(&c, kSource, "narrow", ""), case_kernel(&c, kSource, "wide", "")};
  int ramp[kCount];
  for (int i = 0; i < kCount; i++) ramp[i] = i;
  cl_mem out = case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof ramp, ramp);
  cl_mem in = case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof ramp, ramp);
  const size_t items = kCount;
  for (int round = 0; round < 6; round++) {
    for (int step = 0; step < 100; step++) {
      cl_kernel kernel = kernels[round % 3 == 1 && step % 7 == 0];
      const int by = round % 3 == 1 && step == 61 ? 3 : 0;
      OK(clSetKernelArg(kernel, 0, sizeof out, &out));
      OK(clSetKernelArg(kernel, 1, sizeof in, &in));
      OK(clSetKernelArg(kernel, 2, sizeof by, &by));
      OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    }
    OK(clFinish(c.queue));
  }
  OK(clReleaseMemObject(out));
  OK(clReleaseMemObject(in));
  for (int i = 0; i < 2; i++) OK(clReleaseKernel(kernels[i]));
}

int main(int argc, char** argv) {
  c = case_open(1, argv);
  REQUIRE(argc >= 3 && chdir(argv[2]) == 0);
  if (strcmp(argv[1], "behind_user_event") == 0) behind_user_event();
  if (strcmp(argv[1], "series") == 0) series();
  if (strcmp(argv[1], "save_binary") == 0) save_binary();
  if (strcmp(argv[1], "load_binary") == 0) load_binary(atoi(argv[3]));
  return case_close(&c);
}
