// Commands wait for events of queues that nothing has flushed, and for those that something has.
// expect: marked
// mode: api
#include <pthread.h>
#include <unistd.h>

#include "marked.h"

static cl_command_queue source;
static cl_mem buffer;
static cl_event made;

static void produce(cl_command_queue_properties flags) {
  source = new_queue(flags & device_number(CL_DEVICE_QUEUE_PROPERTIES));
  OK(fill(source, buffer, 0, 64, NULL, &made));
}

static void consume(void) {
  char result[64];
  OK(clEnqueueReadBuffer(c.queue, buffer, CL_TRUE, 0, sizeof result, result, 1, &made, NULL));
}

static void clean_up(void) {
  RELEASE(made);
  if (source) RELEASE(source);
}

static void* flush_later(void* unused) {
  usleep(20000);
  OK(clFlush(source));
  return unused;
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  // The wrong variant would hang on a driver that keeps commands back.
  char name[256];
  OK(clGetPlatformInfo(c.platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
  SKIP_UNLESS(strstr(name, "Portable Computing Language"));
  buffer = new_buffer(0, 128);
  cl_event other;
  char byte;

  produce(0);
  OK(clEnqueueBarrierWithWaitList(c.queue, 1, &made, NULL));  // <- unflushed-event: clFlush clEnqueueFillBuffer
  OK(clFlush(PICK(source, c.queue)));
  OK(clFinish(c.queue));
  clean_up();

  // A flush does not count for the commands after it.
  produce(0);
  OK(clFlush(source));
  RELEASE(made);
  OK(fill(source, buffer, 0, 64, NULL, &made));
  OK(clEnqueueMarkerWithWaitList(c.queue, 1, &made, &other));  // <- unflushed-event: clWaitForEvents
  const cl_event both[] = {other, made};
  OK(clWaitForEvents(PICK(2, 1), both));
  RELEASE(other);
  clean_up();

  // The wait may lie further up a chain of queues.
  produce(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_command_queue middle = new_queue(0);
  OK(clEnqueueMarkerWithWaitList(middle, 1, &made, &other));  // <- unflushed-event
  OK(clFlush(middle));
  if (c.fixed) OK(clEnqueueReadBuffer(source, buffer, CL_TRUE, 127, 1, &byte, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(c.queue, buffer, CL_TRUE, 0, 1, &byte, 1, &other, NULL));
  RELEASE(other);
  clean_up();

  // A wait for an earlier event flushes the whole queue.
  produce(0);
  other = made;
  OK(fill(source, buffer, 0, 64, NULL, &made));
  OK(clWaitForEvents(1, &other));
  consume();
  RELEASE(other);
  clean_up();

  produce(0);
  RELEASE(source);
  source = NULL;
  consume();
  clean_up();

  produce(0);
  pthread_t flusher;
  REQUIRE(pthread_create(&flusher, NULL, flush_later, NULL) == 0);
  consume();
  REQUIRE(pthread_join(flusher, NULL) == 0);
  clean_up();

  // The host blocks on something else, and flushes before it blocks on the command that waits.
  produce(0);
  OK(clEnqueueBarrierWithWaitList(middle, 1, &made, NULL));
  OK(clFinish(c.queue));
  OK(clFinish(source));
  OK(clFinish(middle));
  consume();
  clean_up();

  made = new_user_event();
  OK(clSetUserEventStatus(made, CL_COMPLETE));
  consume();
  RELEASE(made);
  RELEASE(middle);
  RELEASE(buffer);
  return case_close(&c);
}
