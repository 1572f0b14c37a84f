// Objects of two contexts on one device meet in a call.
// expect: marked
// mode: api
#include "marked.h"

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  cl_context second = new_context(), theirs = PICK(c.context, second);
  cl_mem own = new_buffer(0, 64), foreign = clCreateBuffer(theirs, 0, 64, NULL, NULL);
  cl_command_queue foreign_queue = clCreateCommandQueue(theirs, c.device, 0, NULL);
  cl_event events[2] = {new_user_event(), clCreateUserEvent(theirs, NULL)};
  for (int i = 0; i < 2; i++) OK(clSetUserEventStatus(events[i], CL_COMPLETE));

  // <- context-mismatch: dst_buffer context #2
  TRY(clEnqueueCopyBuffer(c.queue, own, foreign, 0, 0, 64, 0, NULL, NULL));
  // <- context-mismatch: event_wait_list host
  TRY(fill(c.queue, own, 0, 64, events[1], NULL));
  // <- context-mismatch: event #2
  TRY(clWaitForEvents(2, events));
  OK(clFinish(c.queue));

  cl_kernel kernel = case_kernel(&c, kCountSource, "count", ""), idle = case_kernel(&c, kCountSource, "idle", "");
  // <- context-mismatch: count argument 0
  TRY(clSetKernelArg(kernel, 0, sizeof foreign, &foreign));
  // <- context-mismatch: kernel queue
  if (!c.fixed) clEnqueueTask(foreign_queue, idle, 0, NULL, NULL);
  OK(clFinish(foreign_queue));

  RELEASE(idle);
  RELEASE(kernel);
  RELEASE(events[0]);
  RELEASE(events[1]);
  RELEASE(foreign_queue);
  RELEASE(foreign);
  RELEASE(own);
  RELEASE(second);
  return case_close(&c);
}
