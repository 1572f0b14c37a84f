// An event callback blocks. Each wait is on another queue that is idle, so that the program still ends.
// expect: marked
// mode: api
#include <semaphore.h>

#include "marked.h"

static cl_command_queue idle_queue;
static cl_program program;
static cl_event earlier;
static sem_t done;

static void CL_CALLBACK on_built(cl_program built, void* unused) { sem_post(&done); }

static void CL_CALLBACK on_gate(cl_event event, cl_int state, void* unused) {
  // <- blocking-in-callback: clFinish
  OK(c.fixed ? clFlush(idle_queue) : clFinish(idle_queue));
  // <- blocking-in-callback: clWaitForEvents
  if (!c.fixed) OK(clWaitForEvents(1, &earlier));
  // <- blocking-in-callback: clBuildProgram
  OK(clBuildProgram(program, 0, NULL, "", PICK(on_built, NULL), NULL));
  if (!c.fixed) sem_post(&done);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  sem_init(&done, 0, 0);
  idle_queue = new_queue(0);
  program = new_program(kCountSource);
  OK(clEnqueueMarkerWithWaitList(idle_queue, 0, NULL, &earlier));
  OK(clFinish(idle_queue));

  cl_event gate = new_user_event();
  OK(clSetEventCallback(gate, CL_COMPLETE, on_gate, NULL));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  sem_wait(&done);
  OK(clFinish(idle_queue)); /* The callback has returned, even if it ran on this thread. */
  MAKE(clCreateKernel(program, "count", NULL));

  RELEASE(gate);
  RELEASE(earlier);
  RELEASE(program);
  RELEASE(idle_queue);
  return case_close(&c);
}
