/* Runs generated kernels through OpenCL:  run_on_device FILE KERNEL... */
#include <unistd.h>

#include "case.h"
#include "launch.h"

enum { kSecondsPerKernel = 100, kBuffers = 5 };

static cl_program build(const Case* c, const char* path) {
  static char text[1 << 20];
  FILE* file = fopen(path, "rb");
  REQUIRE(file);
  const char* source = text;
  const size_t length = fread(text, 1, sizeof text, file);
  fclose(file);
  cl_program program = strstr(path, ".spv") ? clCreateProgramWithIL(c->context, text, length, NULL)
                                            : clCreateProgramWithSource(c->context, 1, &source, &length, NULL);
  OK(clBuildProgram(program, 1, &c->device, "-w", NULL, NULL));
  return program;
}

static void run_kernel(const Case* c, cl_program program, const char* name) {
  Arguments arguments;
  fill_arguments(&arguments);
  void* contents[kBuffers] = {arguments.out, arguments.flags, arguments.totals, arguments.in, arguments.slots};
  const size_t sizes[kBuffers] = {sizeof arguments.out, sizeof arguments.flags, sizeof arguments.totals,
                                  sizeof arguments.in, sizeof arguments.slots};
  cl_kernel kernel = clCreateKernel(program, name, NULL);
  REQUIRE(kernel);
  cl_mem buffers[kBuffers];
  for (int i = 0; i < kBuffers; i++) {
    buffers[i] = case_buffer(c, CL_MEM_COPY_HOST_PTR, sizes[i], contents[i]);
    OK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
  }
  const cl_uint count = kItems, small_number = kSmallNumber;
  OK(clSetKernelArg(kernel, kBuffers, sizeof count, &count));
  OK(clSetKernelArg(kernel, kBuffers + 1, sizeof small_number, &small_number));
  const size_t global = kItems, local = kGroupSize;
  OK(clEnqueueNDRangeKernel(c->queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
  for (int i = 0; i < kBuffers; i++) {
    OK(clEnqueueReadBuffer(c->queue, buffers[i], CL_TRUE, 0, sizes[i], contents[i], 0, NULL, NULL));
    OK(clReleaseMemObject(buffers[i]));
  }
  OK(clReleaseKernel(kernel));
  print_result(name, &arguments);
}

int main(int argc, char** argv) {
  Case c = case_open(1, argv);
  cl_program program = build(&c, argv[1]);
  for (int i = 2; i < argc; i++) {
    alarm(kSecondsPerKernel); /* A miscompiled kernel may never end. */
    run_kernel(&c, program, argv[i]);
  }
  OK(clReleaseProgram(program));
  return case_close(&c);
}
