// The host touches memory that an unfinished command uses, or that a device may hold a copy of.
// expect: marked
// mode: deep
#include <pthread.h>

#include "host.h"

static cl_kernel twice;

static void refill_source(void) {
  cl_mem buffer = counting_buffer(kCount);
  int* source = counting(10);
  upload(buffer, CL_FALSE, 40, source);
  sink = source[9];
  if (c.fixed) OK(clFinish(c.queue));
  source[5] = -1;  // <- host-access-in-flight: writes source clEnqueueWriteBuffer 20 40
  finish_and_release(buffer);
  free(source);
}

static void change_source_on_the_stack(void) {
  cl_mem buffer = counting_buffer(kCount);
  int source[8] = {0};
  upload(buffer, CL_FALSE, 24, source);
  source[c.fixed ? 6 : 3] = 1;
  OK(clFinish(c.queue));  // <- host-access-in-flight: changed source 12 24
  finish_and_release(buffer);
}

static void read_target(void) {
  static int target[kCount];
  cl_mem buffer = counting_buffer(kCount);
  download(buffer, CL_FALSE, kBytes, target);
  OK(c.fixed ? clFinish(c.queue) : clFlush(c.queue));
  sink = target[kCount / 2];  // <- host-access-in-flight: reads target clEnqueueReadBuffer 8192
  finish_and_release(buffer);
}

static void* read_first(void* values) {
  sink = *(int*)values;  // <- host-access-in-flight: reads target
  return NULL;
}

static void wait_for_the_wrong_event(void) {
  cl_mem buffer = counting_buffer(kCount);
  int *first = malloc(64), *second = malloc(64);
  cl_event events[2];
  pthread_t reader;
  OK(clEnqueueReadBuffer(c.queue, buffer, CL_FALSE, 0, 64, first, 0, NULL, &events[0]));
  OK(clEnqueueReadBuffer(c.queue, buffer, CL_FALSE, 64, 64, second, 0, NULL, &events[1]));
  OK(clWaitForEvents(1, &events[c.fixed]));
  REQUIRE(first[15] == 15);
  pthread_create(&reader, NULL, read_first, second);
  pthread_join(reader, NULL);
  finish_and_release(buffer);
  for (int i = 0; i < 2; i++) OK(clReleaseEvent(events[i]));
  free(first);
  free(second);
}

static void read_target_behind_a_user_event(void) {
  cl_mem buffer = counting_buffer(kCount);
  cl_event gate = clCreateUserEvent(c.context, NULL);
  int* target = calloc(16, sizeof(int));
  OK(clEnqueueReadBuffer(c.queue, buffer, CL_FALSE, 0, 64, target, 1, &gate, NULL));
  if (!c.fixed) sink = target[3];  // <- host-access-in-flight: reads target user event
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  finish_and_release(buffer);
  REQUIRE(target[3] == 3);
  OK(clReleaseEvent(gate));
  free(target);
}

static void pass_target_on(void) {
  cl_mem buffer = counting_buffer(kCount);
  int* target = malloc(kBytes);
  download(buffer, c.fixed, kBytes, target);
  REQUIRE(fwrite(target, 1, kBytes, tmpfile()) == kBytes);  // <- host-access-in-flight: reads target
  OK(clFinish(c.queue));
  download(buffer, c.fixed, kBytes, target);
  cl_mem copy = case_buffer(&c, CL_MEM_COPY_HOST_PTR, kBytes, target);  // <- host-access-in-flight: reads target
  finish_and_release(buffer);
  finish_and_release(copy);
  free(target);
}

static void touch_memory_of_running_kernel(void) {
  int *input = counting(kCount), *output = calloc(kCount, sizeof(int));
  cl_mem in = case_buffer(&c, CL_MEM_USE_HOST_PTR, kBytes, input);
  cl_mem out = case_buffer(&c, CL_MEM_USE_HOST_PTR, kBytes, output);
  launch_on(twice, in, out);
  sink = input[1];
  if (c.fixed) map(in, CL_MAP_WRITE, 0, kBytes), map(out, CL_MAP_READ, 0, kBytes);
  input[1] = 0;      // <- host-access-in-flight: writes CL_MEM_USE_HOST_PTR twice
  sink = output[2];  // <- host-access-in-flight: reads CL_MEM_USE_HOST_PTR twice
  if (c.fixed) unmap(in, input), unmap(out, output);
  finish_and_release(in);
  finish_and_release(out);
  free(input);
  free(output);
}

static void bypass_the_device_copy(void) {
  int *input = counting(kCount), *output = calloc(kCount, sizeof(int));
  cl_mem in = case_buffer(&c, CL_MEM_USE_HOST_PTR, kBytes, input);
  cl_mem out = case_buffer(&c, CL_MEM_USE_HOST_PTR, kBytes, output);
  input[3] = 50;
  if (c.fixed) upload(in, CL_TRUE, kBytes, input);
  launch_on(twice, in, out);  // <- host-access-in-flight: changed CL_MEM_USE_HOST_PTR 12
  OK(clFinish(c.queue));
  if (c.fixed) download(out, CL_TRUE, kBytes, output);
  sink = output[3];  // <- host-access-in-flight: reads without mapping twice
  REQUIRE(!c.fixed || sink == 100);
  finish_and_release(in);
  finish_and_release(out);
  free(input);
  free(output);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  twice = doubling_kernel();
  refill_source();
  change_source_on_the_stack();
  read_target();
  wait_for_the_wrong_event();
  read_target_behind_a_user_event();
  pass_target_on();
  touch_memory_of_running_kernel();
  bypass_the_device_copy();
  OK(clReleaseKernel(twice));
  return case_close(&c);
}
