// The thread that is to set a user event first waits for a mutex, which the blocked thread holds.
// expect: event-deadlock
// mode: api
// mention: clFinish clCreateUserEvent
#include <pthread.h>

#include "marked.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void* open_gate(void* gate) {
  pthread_mutex_lock(&mutex);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  pthread_mutex_unlock(&mutex);
  return NULL;
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  cl_command_queue second = new_queue(0);
  cl_event gate = new_user_event(), marker;
  OK(clEnqueueMarkerWithWaitList(second, 1, &gate, &marker));
  OK(clFlush(second));
  OK(clEnqueueBarrierWithWaitList(c.queue, 1, &marker, NULL));

  pthread_t thread;
  pthread_mutex_lock(&mutex);
  REQUIRE(pthread_create(&thread, NULL, open_gate, gate) == 0);
  if (c.fixed) pthread_mutex_unlock(&mutex);
  OK(clFinish(c.queue));  // <- here
  REQUIRE(pthread_join(thread, NULL) == 0);

  RELEASE(marker);
  RELEASE(gate);
  RELEASE(second);
  return case_close(&c);
}
