// Two in-order queues touch the same bytes. Each repair uses another way to order them.
// expect: marked
// mode: api
#include <semaphore.h>

#include "marked.h"

static char data[256];
static cl_command_queue second;
static cl_mem buffer;
static cl_event filled;
static sem_t called;

/* Starts a round with a write that nothing has waited for. */
static void begin_round(void) {
  OK(fill(c.queue, buffer, 0, 128, NULL, &filled));
  OK(clFlush(c.queue));
}

static void end_round(void) {
  OK(clFinish(c.queue));
  OK(clFinish(second));
  RELEASE(filled);
}

static cl_int download(size_t offset, cl_event after) {
  return clEnqueueReadBuffer(second, buffer, CL_TRUE, offset, 64, data, after != NULL, after ? &after : NULL, NULL);
}

static void by_events(void) {
  begin_round();
  // <- queue-hazard: clEnqueueReadBuffer clEnqueueFillBuffer queue #2
  OK(download(0, PICK(filled, NULL)));
  end_round();

  begin_round();
  // <- queue-hazard: 127 128
  OK(download(PICK(128, 127), NULL));
  end_round();

  cl_event early, late;
  OK(clEnqueueMarkerWithWaitList(c.queue, 0, NULL, &early));
  begin_round();
  OK(clEnqueueMarkerWithWaitList(c.queue, 0, NULL, &late));
  OK(clFlush(c.queue));
  OK(clEnqueueBarrierWithWaitList(second, 1, PICK(&late, &early), NULL));
  // <- queue-hazard: clEnqueueFillBuffer
  OK(download(0, NULL));
  end_round();
  RELEASE(late);
  RELEASE(early);
}

static void CL_CALLBACK post(cl_event event, cl_int state, void* unused) { sem_post(&called); }

static void by_the_host(void) {
  begin_round();
  OK(clFinish(PICK(c.queue, second)));
  // <- queue-hazard: clFinish queue #1
  OK(download(0, NULL));
  end_round();

  begin_round();
  for (cl_int state = CL_QUEUED; c.fixed && state != CL_COMPLETE;) {
    OK(clGetEventInfo(filled, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  }
  // <- queue-hazard: clEnqueueFillBuffer
  OK(download(0, NULL));
  end_round();

  begin_round();
  if (c.fixed) {
    OK(clSetEventCallback(filled, CL_COMPLETE, post, NULL));
    sem_wait(&called);
  }
  // <- queue-hazard: clEnqueueFillBuffer
  OK(download(0, NULL));
  end_round();
}

static void CL_CALLBACK open_gate(cl_event event, cl_int state, void* gate) {
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  sem_post(&called);
}

static void by_user_events(void) {
  cl_event gate = new_user_event();
  begin_round();
  // <- queue-hazard: clEnqueueFillBuffer
  OK(fill(second, buffer, 0, 64, gate, NULL));
  if (c.fixed) OK(clWaitForEvents(1, &filled));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  end_round();
  RELEASE(gate);

  /* The callback races with the enqueue, and is right whichever comes first. */
  for (int round = 0; round < 300; round++) {
    gate = new_user_event();
    begin_round();
    OK(clSetEventCallback(filled, CL_COMPLETE, open_gate, gate));
    OK(download(0, gate));
    sem_wait(&called);
    end_round();
    RELEASE(gate);
  }
}

static void through_other_objects(void) {
  cl_mem low = new_sub_buffer(buffer, 0, 128), other = new_buffer(0, 256);
  begin_round();
  // <- queue-hazard: sub-buffer
  OK(fill(second, low, 0, 4, PICK(filled, NULL), NULL));
  end_round();

  OK(clEnqueueCopyBuffer(c.queue, buffer, other, 0, 0, 64, 0, NULL, &filled));
  OK(download(0, NULL)); /* Two reads need no order. */
  // <- queue-hazard: writes clEnqueueCopyBuffer reads
  OK(fill(second, buffer, PICK(64, 63), 4, NULL, NULL));
  end_round();

  OK(clEnqueueReadBuffer(c.queue, buffer, CL_FALSE, 0, 64, data, 0, NULL, &filled));
  // <- queue-hazard: host memory
  OK(clEnqueueWriteBuffer(second, other, CL_TRUE, 0, 64, data + PICK(64, 63), 0, NULL, NULL));
  end_round();

  begin_round();
  // <- queue-hazard: clEnqueueMapBuffer
  void* map = clEnqueueMapBuffer(PICK(c.queue, second), buffer, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, NULL);
  OK(clEnqueueUnmapMemObject(second, buffer, map, 0, NULL, NULL));
  end_round();
  RELEASE(other);
  RELEASE(low);
}

static void through_an_image(void) {
  const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE1D_BUFFER, 64, .buffer = buffer};
  cl_mem view = clCreateImage(c.context, 0, &kRgba8, &shape, NULL, NULL);
  const size_t origin[3] = {PICK(32, 31)}, region[3] = {8, 1, 1};
  begin_round();
  // <- queue-hazard: image 124 128
  OK(clEnqueueReadImage(second, view, CL_TRUE, origin, region, 0, 0, data, 0, NULL, NULL));
  end_round();
  RELEASE(view);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  SKIP_UNLESS(device_number(CL_DEVICE_IMAGE_SUPPORT));
  sem_init(&called, 0, 0);
  second = new_queue(0);
  buffer = new_buffer(0, 256);
  by_events();
  by_the_host();
  by_user_events();
  through_other_objects();
  through_an_image();
  RELEASE(buffer);
  RELEASE(second);
  return case_close(&c);
}
