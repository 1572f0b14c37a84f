// Non-blocking reads and maps that nothing waits for.
// expect: marked
// mode: api
#include "marked.h"

static char data[3][64];

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  cl_mem buffer = new_buffer(0, 64);
  cl_command_queue queues[2] = {new_queue(0), new_queue(0)};
  for (int i = 0; i < 2; i++) {
    // <- unwaited-transfer: clEnqueueReadBuffer clReleaseCommandQueue
    OK(clEnqueueReadBuffer(queues[i], buffer, CL_FALSE, 0, 64, data[i], 0, NULL, NULL));
  }
  if (c.fixed) OK(clFinish(queues[0]));
  OK(clFinish(queues[1]));
  RELEASE(queues[0]);

  /* Another queue can still wait for this one, after its event and its queue have gone. */
  cl_event read;
  OK(clEnqueueReadBuffer(queues[1], buffer, CL_FALSE, 0, 64, data[2], 0, NULL, &read));
  OK(clEnqueueBarrierWithWaitList(c.queue, 1, &read, NULL));
  OK(clFlush(queues[1]));
  RELEASE(read);
  RELEASE(queues[1]);
  OK(clFinish(c.queue));

  // <- object-leak: queue
  cl_command_queue last = new_queue(0);
  const cl_bool blocking = PICK(CL_TRUE, CL_FALSE);
  // <- unwaited-transfer: clEnqueueMapBuffer
  void* map = clEnqueueMapBuffer(last, buffer, blocking, CL_MAP_READ, 0, 64, 0, NULL, NULL, NULL);
  if (c.fixed) {
    OK(clEnqueueUnmapMemObject(last, buffer, map, 0, NULL, NULL));
    OK(clFinish(last));
    RELEASE(last);
  }
  // <- map-leak
  RELEASE(buffer);
  return case_close(&c);
}
