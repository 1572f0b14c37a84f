// A user event is released unset, so no thread can set it, however lively one of them is.
// expect: event-deadlock
// mode: api
// not-on: Intel, which ends the commands behind a released user event
// mention: clFinish released
#include <pthread.h>
#include <unistd.h>

#include "marked.h"

static void* tick(void* unused) {
  for (;;) usleep(100000);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, tick, NULL) == 0);
  cl_event gate = new_user_event();
  OK(clEnqueueBarrierWithWaitList(c.queue, 1, &gate, NULL));
  if (c.fixed) OK(clSetUserEventStatus(gate, CL_COMPLETE));
  RELEASE(gate);
  OK(clFinish(c.queue));  // <- here
  return case_close(&c);
}
