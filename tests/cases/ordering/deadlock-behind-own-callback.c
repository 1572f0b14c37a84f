// The callback that is to set a user event belongs to a command that waits for that event.
// expect: event-deadlock
// mode: api
// mention: clWaitForEvents
#include "marked.h"

static void CL_CALLBACK open_gate(cl_event event, cl_int state, void* gate) {
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  cl_mem buffer = new_buffer(0, 64);
  cl_event gate = new_user_event(), before, behind;
  OK(fill(c.queue, buffer, 0, 64, NULL, &before));
  OK(clFlush(c.queue));
  OK(fill(c.queue, buffer, 0, 64, gate, &behind));
  OK(clSetEventCallback(PICK(before, behind), CL_COMPLETE, open_gate, gate));
  OK(clWaitForEvents(1, &behind));  // <- here

  RELEASE(behind);
  RELEASE(before);
  RELEASE(gate);
  RELEASE(buffer);
  return case_close(&c);
}
