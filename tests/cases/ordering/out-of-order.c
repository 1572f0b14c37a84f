// One out-of-order queue, on which only wait lists, barriers and waits order commands.
// expect: marked
// mode: api
#include "marked.h"

static char data[128];
static cl_command_queue queue;
static cl_mem first, second;

static cl_int download(cl_mem buffer, cl_event after) {
  return clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 64, data, after != NULL, after ? &after : NULL, NULL);
}

static void fences(void) {
  OK(fill(queue, first, 0, 64, NULL, NULL));
  OK(PICK(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL), clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL)));
  // <- queue-hazard: out of order barrier
  OK(download(first, NULL));
  OK(clFinish(queue));

  cl_event marker;
  OK(fill(queue, first, 0, 64, NULL, NULL));
  OK(fill(queue, second, 0, 64, NULL, NULL));
  OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
  // <- queue-hazard: buffer #1
  OK(download(first, PICK(marker, NULL)));
  OK(clFinish(queue));
  RELEASE(marker);

  cl_event filled[2];
  OK(fill(queue, first, 0, 64, NULL, &filled[0]));
  OK(fill(queue, second, 0, 64, NULL, &filled[1]));
  OK(clEnqueueBarrierWithWaitList(queue, PICK(2, 1), filled, NULL));
  OK(download(first, NULL));
  // <- queue-hazard: buffer #2
  OK(download(second, NULL));
  OK(clFinish(queue));
  RELEASE(filled[0]);
  RELEASE(filled[1]);
}

static void chains(void) {
  cl_event filled, copied;
  OK(fill(queue, first, 0, 64, NULL, &filled));
  OK(clEnqueueCopyBuffer(queue, first, second, 0, 0, 64, 1, &filled, &copied));
  // <- queue-hazard: writes clEnqueueCopyBuffer
  OK(fill(queue, first, 0, 64, PICK(copied, filled), NULL));
  OK(clFinish(queue));
  RELEASE(copied);
  RELEASE(filled);

  OK(fill(queue, first, 0, 64, NULL, &filled));
  OK(download(second, PICK(filled, NULL)));
  // <- queue-hazard: blocking
  OK(download(first, NULL));
  OK(clFinish(queue));
  RELEASE(filled);

  for (size_t offset = 0; offset < 128; offset += 4) OK(fill(queue, first, offset, 4, NULL, NULL));
  // <- queue-hazard: 0 4
  OK(fill(queue, PICK(second, first), 0, 4, NULL, NULL));
  OK(clFinish(queue));
}

/* The left and the right half of the rows span the same range, and share no byte. */
static void rectangles(void) {
  const size_t left[3] = {0}, right[3] = {PICK(8, 7)}, half[3] = {8, 8, 1};
  OK(clEnqueueWriteBufferRect(queue, first, CL_FALSE, left, left, half, 16, 0, 0, 0, data, 0, NULL, NULL));
  // <- queue-hazard: 7 8
  OK(clEnqueueWriteBufferRect(queue, first, CL_FALSE, right, left, half, 16, 0, 0, 0, data, 0, NULL, NULL));
  OK(clFinish(queue));
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  SKIP_UNLESS(device_number(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  first = new_buffer(0, 128);
  second = new_buffer(0, 128);
  fences();
  chains();
  rectangles();
  RELEASE(second);
  RELEASE(first);
  RELEASE(queue);
  return case_close(&c);
}
