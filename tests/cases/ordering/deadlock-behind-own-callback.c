// The callback that is to set a user event belongs to a command that waits for that event.
// expect: event-deadlock
// mode: api
// mention: clWaitForEvents
#include <semaphore.h>

#include "marked.h"

static sem_t opened;

static void CL_CALLBACK open_gate(cl_event event, cl_int state, void* gate) {
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  sem_post(&opened);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  sem_init(&opened, 0, 0);
  cl_mem buffer = new_buffer(0, 64);
  cl_event gate = new_user_event(), before, behind;
  OK(fill(c.queue, buffer, 0, 64, NULL, &before));
  OK(clFlush(c.queue));
  OK(fill(c.queue, buffer, 0, 64, gate, &behind));
  OK(clSetEventCallback(PICK(before, behind), CL_COMPLETE, open_gate, gate));
  OK(clWaitForEvents(1, &behind));  // <- here
  sem_wait(&opened);

  RELEASE(behind);
  RELEASE(before);
  RELEASE(gate);
  RELEASE(buffer);
  return case_close(&c);
}
