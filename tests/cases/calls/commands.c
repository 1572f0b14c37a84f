// Wrong pointers, pitches, patterns, wait lists and events in commands on buffers.
// expect: marked
// mode: api
#include "marked.h"

static char data[1024];
static const size_t kOrigin[3] = {0};

static void map_and_unmap(cl_mem buffer, cl_map_flags flags, size_t size) {
  void* map = clEnqueueMapBuffer(c.queue, buffer, CL_TRUE, flags, 0, size, 0, NULL, NULL, NULL);
  REQUIRE(map || !c.fixed);
  if (map) OK(clEnqueueUnmapMemObject(c.queue, buffer, map, 0, NULL, NULL));
}

static cl_int read_rect(cl_mem buffer, size_t rows, size_t row_pitch, size_t slice_pitch) {
  const size_t region[3] = {16, rows, 1};
  return clEnqueueReadBufferRect(c.queue, buffer, CL_TRUE, kOrigin, kOrigin, region, row_pitch, slice_pitch, 0, 0, data,
                                 0, NULL, NULL);
}

static void transfers(cl_mem buffer) {
  cl_mem upload_only = new_buffer(PICK(CL_MEM_READ_ONLY, CL_MEM_HOST_WRITE_ONLY), 64);
  cl_mem download_only = new_buffer(PICK(CL_MEM_WRITE_ONLY, CL_MEM_HOST_READ_ONLY), 64);
  // <- invalid-argument: reads CL_MEM_HOST_WRITE_ONLY
  TRY(clEnqueueReadBuffer(c.queue, upload_only, CL_TRUE, 0, 64, data, 0, NULL, NULL));
  // <- invalid-argument: writes CL_MEM_HOST_READ_ONLY
  map_and_unmap(download_only, CL_MAP_WRITE, 64);
  // <- invalid-argument: ptr NULL
  TRY(clEnqueueWriteBuffer(c.queue, buffer, CL_TRUE, 0, 64, PICK(data, NULL), 0, NULL, NULL));
  // <- invalid-argument: CL_MAP_WRITE_INVALIDATE_REGION
  map_and_unmap(buffer, CL_MAP_WRITE_INVALIDATE_REGION | PICK(0, CL_MAP_READ), 64);
  // <- invalid-argument: size 0
  map_and_unmap(buffer, CL_MAP_READ, PICK(1, 0));
  // <- invalid-argument: region 0
  TRY(read_rect(buffer, PICK(1, 0), 0, 0));
  // <- invalid-argument: buffer_row_pitch 4 16
  TRY(read_rect(buffer, 4, PICK(16, 4), 0));
  // <- invalid-argument: buffer_slice_pitch 48 64
  TRY(read_rect(buffer, 4, 16, PICK(64, 48)));
  // <- invalid-argument: pattern_size 12
  TRY(clEnqueueFillBuffer(c.queue, buffer, data, PICK(128, 12), 0, 384, 0, NULL, NULL));
  // <- invalid-argument: size 10 pattern_size 4
  TRY(clEnqueueFillBuffer(c.queue, buffer, data, 4, 0, PICK(40, 10), 0, NULL, NULL));
  // <- invalid-argument: offset 2 pattern_size 4
  TRY(clEnqueueFillBuffer(c.queue, buffer, data, 4, PICK(8, 2), 40, 0, NULL, NULL));
  OK(clFinish(c.queue));
  RELEASE(download_only);
  RELEASE(upload_only);
}

static void CL_CALLBACK ignore(cl_event event, cl_int state, void* data) {}

static void events(cl_mem buffer) {
  cl_event filled, gate = new_user_event();
  cl_ulong time;
  OK(fill(c.queue, buffer, 0, 64, NULL, &filled));
  // <- invalid-argument: num_events_in_wait_list 0
  TRY(clEnqueueReadBuffer(c.queue, buffer, CL_TRUE, 0, 64, data, PICK(1, 0), &filled, NULL));
  // <- invalid-argument: event_wait_list NULL
  TRY(clEnqueueBarrierWithWaitList(c.queue, PICK(0, 1), NULL, NULL));
  // <- invalid-argument: num_events 0
  TRY(clWaitForEvents(PICK(1, 0), &filled));
  // <- invalid-argument: CL_QUEUED
  TRY(clSetEventCallback(filled, PICK(CL_COMPLETE, CL_QUEUED), ignore, NULL));
  // <- invalid-argument: CL_RUNNING
  if (!c.fixed) clSetUserEventStatus(gate, CL_RUNNING);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  // <- invalid-argument: already
  if (!c.fixed) clSetUserEventStatus(gate, CL_COMPLETE);
  // <- invalid-argument: CL_QUEUE_PROFILING_ENABLE
  if (!c.fixed) clGetEventProfilingInfo(filled, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL);
  OK(clFinish(c.queue));
  // <- invalid-argument: clCreateUserEvent
  if (!c.fixed) clSetUserEventStatus(filled, CL_COMPLETE);
  RELEASE(filled);
  RELEASE(gate);

  cl_command_queue timed = new_queue(CL_QUEUE_PROFILING_ENABLE);
  OK(fill(timed, buffer, 0, 64, NULL, &filled));
  if (c.fixed) OK(clWaitForEvents(1, &filled));
  // <- invalid-argument: waited
  TRY(clGetEventProfilingInfo(filled, CL_PROFILING_COMMAND_START, sizeof time, &time, NULL));
  OK(clFinish(timed));
  RELEASE(filled);
  RELEASE(timed);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  cl_mem buffer = new_buffer(0, sizeof data);
  transfers(buffer);
  events(buffer);
  RELEASE(buffer);
  return case_close(&c);
}
