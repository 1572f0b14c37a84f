/* Does ordinary work and prints its result: a launch that can be proven, one that cannot, transfers and a mapping.
 * Its last launch reads past a sub-buffer, which is harmless and shows whether clvet is still checking.
 *
 * A call that fails for lack of resources is made again. The argument names a disturbance to repeat between steps. */
#define _GNU_SOURCE
#include <sys/wait.h>
#include <unistd.h>

#include "case.h"
#include "kernels.h"

enum { COUNT = 64, ROUNDS = 8 };

static cl_int status;
static const char* disturbance = "";

/* Repeats a statement that sets `status`. */
#define PERSIST(statement)                   \
  do {                                       \
    do {                                     \
      statement;                             \
    } while (status == CL_OUT_OF_RESOURCES); \
    OK(status);                              \
  } while (0)

static void close_all_descriptors(void) {
  for (int descriptor = 3; descriptor < 1024; descriptor++) close(descriptor);
}

static void run_child(const char* program) {
  int ending;
  fflush(stdout);
  if (fork() == 0) exit(program ? execlp(program, program, NULL) : 0);
  REQUIRE(wait(&ending) > 0 && ending == 0 && wait(NULL) < 0);
}

static void disturb(void) {
  if (!strcmp(disturbance, "close-descriptors")) close_all_descriptors();
  if (!strcmp(disturbance, "close-stdin-and-stderr")) close(STDIN_FILENO), close(STDERR_FILENO);
  if (!strcmp(disturbance, "chdir")) REQUIRE(chdir("/") == 0);
  if (!strcmp(disturbance, "fork")) run_child(NULL);
  if (!strcmp(disturbance, "fork-and-exec")) run_child("true");
}

static cl_mem make_buffer(const Case* c, cl_uint* contents) {
  cl_mem buffer;
  PERSIST(buffer = clCreateBuffer(c->context, CL_MEM_COPY_HOST_PTR, COUNT * sizeof *contents, contents, &status));
  return buffer;
}

static void launch(const Case* c, cl_kernel kernel) {
  size_t items = COUNT, group = 8;
  PERSIST(status = clEnqueueNDRangeKernel(c->queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL));
}

static void set_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer) {
  PERSIST(status = clSetKernelArg(kernel, index, sizeof buffer, &buffer));
}

static void print_contents(const Case* c, cl_mem buffer) {
  cl_uint *mapped, hash = 0;
  PERSIST(mapped = clEnqueueMapBuffer(c->queue, buffer, CL_TRUE, CL_MAP_READ, 0, COUNT * sizeof *mapped, 0, NULL, NULL,
                                      &status));
  for (int i = 0; i < COUNT; i++) hash = hash * 31 + mapped[i];
  PERSIST(status = clEnqueueUnmapMemObject(c->queue, buffer, mapped, 0, NULL, NULL));
  printf("%u\n", hash);
}

static void overrun_harmlessly(const Case* c, cl_kernel gather, cl_mem data) {
  cl_buffer_region all_but_one = {0, (COUNT - 1) * sizeof(cl_uint)};
  cl_mem part;
  PERSIST(part = clCreateSubBuffer(data, 0, CL_BUFFER_CREATE_TYPE_REGION, &all_but_one, &status));
  set_buffer(gather, 0, part);
  launch(c, gather);
  PERSIST(status = clFinish(c->queue));
  OK(clReleaseMemObject(part));
}

int main(int argc, char** argv) {
  Case c = {0};
  cl_program program;
  cl_kernel advance, gather;
  cl_uint numbers[COUNT];
  if (argc > 1) disturbance = argv[1];

  OK(clGetPlatformIDs(1, &c.platform, NULL));
  OK(clGetDeviceIDs(c.platform, CL_DEVICE_TYPE_ALL, 1, &c.device, NULL));
  PERSIST(c.context = clCreateContext(NULL, 1, &c.device, NULL, NULL, &status));
  PERSIST(c.queue = clCreateCommandQueue(c.context, c.device, 0, &status));
  disturb();
  PERSIST(program = clCreateProgramWithSource(c.context, 1, &source, NULL, &status));
  PERSIST(status = clBuildProgram(program, 0, NULL, "", NULL, NULL));
  disturb();
  PERSIST(advance = clCreateKernel(program, "advance", &status));
  PERSIST(gather = clCreateKernel(program, "gather", &status));

  for (int i = 0; i < COUNT; i++) numbers[i] = i * 5 % COUNT;
  cl_mem data = make_buffer(&c, numbers), at = make_buffer(&c, numbers), out = make_buffer(&c, numbers);
  set_buffer(advance, 0, data);
  set_buffer(gather, 0, data);
  set_buffer(gather, 1, at);
  set_buffer(gather, 2, out);
  for (cl_uint round = 1; round <= ROUNDS; round++) {
    PERSIST(status = clSetKernelArg(advance, 1, sizeof round, &round));
    launch(&c, advance);
    launch(&c, gather);
    PERSIST(status = clEnqueueReadBuffer(c.queue, out, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL));
    PERSIST(status = clEnqueueWriteBuffer(c.queue, data, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL));
    print_contents(&c, data);
    disturb();
  }
  overrun_harmlessly(&c, gather, data);
  disturb();

  OK(clReleaseMemObject(data));
  OK(clReleaseMemObject(at));
  OK(clReleaseMemObject(out));
  OK(clReleaseKernel(advance));
  OK(clReleaseKernel(gather));
  OK(clReleaseProgram(program));
  OK(clReleaseCommandQueue(c.queue));
  OK(clReleaseContext(c.context));
  return 0;
}
