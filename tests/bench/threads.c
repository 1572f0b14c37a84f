/* `threads COUNT ROUNDS` runs the `launch` workload on several threads, each with its own queue, kernel and output, and
 * all with one input. It prints the microseconds that a round takes. */
#include <pthread.h>
#include <time.h>

#include "case.h"

enum { kItems = 16, kBatch = 256, kMostThreads = 128 };

static const char* kSource =
    "kernel void bump(global uint* total, global const uint* weight, uint amount) {\n"
    "  total[get_global_id(0)] += weight[get_global_id(0)] * amount;\n"
    "}\n";

static Case c;
static cl_program program;
static cl_mem weights;
static cl_uint rounds;
static pthread_barrier_t gate;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void* run_thread(void* unused) {
  const size_t items = kItems;
  cl_uint total[kItems] = {0};
  cl_uint steps = 0;
  cl_command_queue queue = clCreateCommandQueue(c.context, c.device, 0, NULL);
  cl_kernel kernel = clCreateKernel(program, "bump", NULL);
  cl_mem totals = case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof total, total);
  for (cl_uint step = 0; step <= rounds; step++) {
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &totals));
    OK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &weights));
    OK(clSetKernelArg(kernel, 2, sizeof step, &step));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
    steps += step;
    if (step % kBatch == 0 || step == rounds) OK(clFinish(queue));
    if (step == 0) pthread_barrier_wait(&gate);
  }
  pthread_barrier_wait(&gate);

  OK(clEnqueueReadBuffer(queue, totals, CL_TRUE, 0, sizeof total, total, 0, NULL, NULL));
  for (cl_uint i = 0; i < kItems; i++) REQUIRE(total[i] == (i + 1) * steps);
  OK(clReleaseMemObject(totals));
  OK(clReleaseKernel(kernel));
  OK(clReleaseCommandQueue(queue));
  return unused;
}

int main(int argc, char** argv) {
  REQUIRE(argc == 3);
  const unsigned count = strtoul(argv[1], NULL, 10);
  rounds = strtoul(argv[2], NULL, 10);
  REQUIRE(count > 0 && count <= kMostThreads && rounds > 0);
  c = case_open(argc, argv);
  program = clCreateProgramWithSource(c.context, 1, &kSource, NULL, NULL);
  OK(clBuildProgram(program, 1, &c.device, "", NULL, NULL));
  cl_uint weight[kItems];
  for (cl_uint i = 0; i < kItems; i++) weight[i] = i + 1;
  weights = case_buffer(&c, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof weight, weight);

  pthread_t threads[kMostThreads];
  pthread_barrier_init(&gate, NULL, count + 1);
  for (unsigned i = 0; i < count; i++) REQUIRE(pthread_create(&threads[i], NULL, run_thread, NULL) == 0);
  pthread_barrier_wait(&gate);
  const double start = now();
  pthread_barrier_wait(&gate);
  printf("threads %.3f\n", (now() - start) * 1e6 / rounds);

  for (unsigned i = 0; i < count; i++) pthread_join(threads[i], NULL);
  OK(clReleaseMemObject(weights));
  OK(clReleaseProgram(program));
  return case_close(&c);
}
