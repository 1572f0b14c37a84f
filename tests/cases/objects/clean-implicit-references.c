// Objects are released as early as the rules allow, and later got back through queries and callbacks.
// expect: none
// mode: api
// not-on: Intel, which takes a handle for dead at the last release
#include <semaphore.h>

#include "marked.h"

static sem_t called;

static void CL_CALLBACK inspect_event(cl_event event, cl_int state, void* unused) {
  cl_command_type type;
  OK(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
  sem_post(&called);
}

static void CL_CALLBACK release_event(cl_event event, cl_int state, void* unused) {
  RELEASE(event);
  sem_post(&called);
}

static void events_outlive_their_queue(void) {
  cl_command_queue queue = new_queue(0);
  cl_mem buffer = new_buffer(0, 64);
  cl_event first, second, read;
  char data[64];
  OK(fill(queue, buffer, 0, 64, NULL, &first));
  OK(clSetEventCallback(first, CL_COMPLETE, inspect_event, NULL));
  RELEASE(first);
  OK(fill(queue, buffer, 0, 64, NULL, &second));
  OK(clSetEventCallback(second, CL_COMPLETE, release_event, NULL));
  OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 64, data, 0, NULL, &read));
  OK(clFlush(queue));
  RELEASE(buffer);
  RELEASE(queue);
  OK(clWaitForEvents(1, &read));
  REQUIRE(data[63] == 7);
  RELEASE(read);
  sem_wait(&called);
  sem_wait(&called);
}

static void owners_are_got_back(void) {
  cl_kernel kernel = case_kernel(&c, kCountSource, "count", "");
  cl_program program;
  OK(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
  OK(clRetainProgram(program));
  RELEASE(kernel);
  MAKE(clCreateKernel(program, "idle", NULL));
  RELEASE(program);

  cl_mem whole = new_buffer(0, 64), part = new_sub_buffer(whole, 0, 32);
  RELEASE(whole);
  OK(clGetMemObjectInfo(part, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof whole, &whole, NULL));
  OK(clRetainMemObject(whole));
  RELEASE(part);
  OK(fill(c.queue, whole, 0, 64, NULL, NULL));
  RELEASE(whole);
}

static void addresses_are_reused(void) {
  for (int round = 0; round < 200; round++) {
    cl_mem buffer = new_buffer(0, 64);
    cl_event filled;
    OK(fill(c.queue, buffer, 0, 64, NULL, &filled));
    RELEASE(buffer);
    OK(clWaitForEvents(1, &filled));
    RELEASE(filled);
  }
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  sem_init(&called, 0, 0);
  events_outlive_their_queue();
  owners_are_got_back();
  addresses_are_reused();
  return case_close(&c);
}
