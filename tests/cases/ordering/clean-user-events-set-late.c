// Three waits outlast the watchdog's patience, while a thread sleeps, waits for a slow command, or a callback is due.
// expect: none
// mode: api
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include "marked.h"

enum { kSeconds = 3 };

static cl_command_queue second;
static sem_t opened;

static void open_gate(cl_event gate) {
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  sem_post(&opened);
}

static void sleep_in_the_driver(void* unused) { sleep(kSeconds); }

static cl_event start_slow_command(void) {
  cl_event event;
  OK(clEnqueueNativeKernel(second, sleep_in_the_driver, NULL, 0, 0, NULL, NULL, 0, NULL, &event));
  OK(clFlush(second));
  return event;
}

static void* open_after_sleep(void* gate) {
  sleep(kSeconds);
  open_gate(gate);
  return NULL;
}

static void* open_after_command(void* gate) {
  cl_event slow = start_slow_command();
  OK(clFinish(second));
  RELEASE(slow);
  open_gate(gate);
  return NULL;
}

static void CL_CALLBACK open_in_callback(cl_event slow, cl_int state, void* gate) {
  RELEASE(slow);
  open_gate(gate);
}

static void* open_by_callback(void* gate) {
  OK(clSetEventCallback(start_slow_command(), CL_COMPLETE, open_in_callback, gate));
  return NULL;
}

static void wait_for(void* (*opener)(void*)) {
  cl_event gate = new_user_event();
  pthread_t thread;
  OK(clEnqueueBarrierWithWaitList(c.queue, 1, &gate, NULL));
  REQUIRE(pthread_create(&thread, NULL, opener, gate) == 0);
  OK(clFinish(c.queue));
  REQUIRE(pthread_join(thread, NULL) == 0);
  sem_wait(&opened);
  RELEASE(gate);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  SKIP_UNLESS(device_number(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL);
  sem_init(&opened, 0, 0);
  second = new_queue(0);
  wait_for(open_after_sleep);
  wait_for(open_after_command);
  wait_for(open_by_callback);
  OK(clFinish(second));
  RELEASE(second);
  return case_close(&c);
}
