/* 16 threads share a context, a program and an input, and make a seeded mix of correct calls. */
#include <pthread.h>
#include <semaphore.h>

#include "case.h"
#include "kernels.h"

enum { THREADS = 16, ROUNDS = 25, COUNT = 64, BYTES = COUNT * sizeof(cl_uint) };

static Case c;
static cl_program program;
static cl_mem reversal;
static pthread_barrier_t start;

typedef struct {
  unsigned seed;
  cl_command_queue queue;
  cl_mem data;
  cl_uint expected[COUNT];
  sem_t called;
} Worker;

static void launch(Worker* w, cl_kernel kernel, cl_event* event) {
  size_t items = COUNT, group = 8;
  OK(clEnqueueNDRangeKernel(w->queue, kernel, 1, NULL, &items, &group, 0, NULL, event));
  OK(clReleaseKernel(kernel));
}

static void step(Worker* w) {
  cl_uint by = rand_r(&w->seed);
  cl_kernel kernel = clCreateKernel(program, "advance", NULL);
  OK(clSetKernelArg(kernel, 0, sizeof w->data, &w->data));
  OK(clSetKernelArg(kernel, 1, sizeof by, &by));
  launch(w, kernel, NULL);
  for (int i = 0; i < COUNT; i++) w->expected[i] += by * i;
}

static void reverse(Worker* w) {
  cl_event done;
  cl_uint before[COUNT];
  cl_mem reversed = case_buffer(&c, CL_MEM_READ_WRITE, BYTES, NULL);
  cl_kernel kernel = clCreateKernel(program, "gather", NULL);
  OK(clSetKernelArg(kernel, 0, sizeof w->data, &w->data));
  OK(clSetKernelArg(kernel, 1, sizeof reversal, &reversal));
  OK(clSetKernelArg(kernel, 2, sizeof reversed, &reversed));
  launch(w, kernel, &done);
  OK(clReleaseMemObject(w->data));
  if (rand_r(&w->seed) % 2) OK(clWaitForEvents(1, &done));
  OK(clReleaseEvent(done));
  w->data = reversed;
  memcpy(before, w->expected, BYTES);
  for (int i = 0; i < COUNT; i++) w->expected[i] = before[COUNT - 1 - i];
}

static void change_through_mapping(Worker* w) {
  cl_uint* mapped =
      clEnqueueMapBuffer(w->queue, w->data, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL, NULL);
  REQUIRE(mapped && memcmp(mapped, w->expected, BYTES) == 0);
  mapped[0] = w->expected[0] = rand_r(&w->seed);
  OK(clEnqueueUnmapMemObject(w->queue, w->data, mapped, 0, NULL, NULL));
}

static void on_read(cl_event event, cl_int status, void* worker) {
  OK(clReleaseEvent(event));
  sem_post(&((Worker*)worker)->called);
}

static void read_with_callback(Worker* w) {
  cl_event read;
  cl_uint* copy = malloc(BYTES);
  OK(clEnqueueReadBuffer(w->queue, w->data, CL_FALSE, 0, BYTES, copy, 0, NULL, &read));
  OK(clSetEventCallback(read, CL_COMPLETE, on_read, w));
  OK(clFlush(w->queue));
  sem_wait(&w->called);
  REQUIRE(memcmp(copy, w->expected, BYTES) == 0);
  free(copy);
}

static void use_shared_objects(Worker* w) {
  size_t size = 0;
  OK(clRetainMemObject(reversal));
  OK(clGetMemObjectInfo(reversal, CL_MEM_SIZE, sizeof size, &size, NULL));
  OK(clReleaseMemObject(reversal));
  OK(clEnqueueMarkerWithWaitList(c.queue, 0, NULL, NULL));
  REQUIRE(size == BYTES);
}

static void* work(void* seed) {
  static void (*const actions[])(Worker*) = {step, reverse, change_through_mapping, read_with_callback,
                                             use_shared_objects};
  Worker w = {(size_t)seed};
  sem_init(&w.called, 0, 0);
  pthread_barrier_wait(&start);
  REQUIRE(w.queue = clCreateCommandQueue(c.context, c.device, 0, NULL));
  w.data = case_buffer(&c, CL_MEM_COPY_HOST_PTR, BYTES, w.expected);
  for (int round = 0; round < ROUNDS; round++) {
    actions[(round + (size_t)seed) % 5](&w);
    actions[2 + rand_r(&w.seed) % 3](&w);
  }
  change_through_mapping(&w);
  OK(clFinish(w.queue));
  OK(clReleaseMemObject(w.data));
  OK(clReleaseCommandQueue(w.queue));
  return NULL;
}

int main(int argc, char** argv) {
  pthread_t threads[THREADS];
  cl_uint backwards[COUNT];
  for (int i = 0; i < COUNT; i++) backwards[i] = COUNT - 1 - i;
  c = case_open(argc, argv);
  reversal = case_buffer(&c, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, BYTES, backwards);
  program = clCreateProgramWithSource(c.context, 1, &source, NULL, NULL);
  OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));

  pthread_barrier_init(&start, NULL, THREADS);
  for (size_t i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, (void*)i);
  for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  OK(clReleaseProgram(program));
  OK(clReleaseMemObject(reversal));
  return case_close(&c);
}
