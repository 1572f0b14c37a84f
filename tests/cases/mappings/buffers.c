// Mappings that overlap, stay open during commands, are unmapped wrongly or are never unmapped.
// expect: marked
// mode: api
#include "marked.h"

static char data[64];

static char* map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size) {
  return clEnqueueMapBuffer(c.queue, buffer, CL_TRUE, flags, offset, size, 0, NULL, NULL, NULL);
}

static cl_int unmap(cl_mem buffer, void* pointer) {
  return clEnqueueUnmapMemObject(c.queue, buffer, pointer, 0, NULL, NULL);
}

static void overlaps(cl_mem whole, cl_mem low) {
  char *first = map(whole, CL_MAP_READ, 0, 32), *again = map(whole, CL_MAP_READ, 0, 32);
  // <- map-overlap: 31 32
  char* second = map(whole, CL_MAP_WRITE, PICK(32, 31), 8);
  if (second) OK(unmap(whole, second));
  // <- map-overlap: sub-buffer
  second = map(low, PICK(CL_MAP_READ, CL_MAP_WRITE_INVALIDATE_REGION), 16, 8);
  if (second) OK(unmap(low, second));
  OK(unmap(whole, first));
  OK(unmap(whole, again));
}

static void commands(cl_mem whole, cl_mem low, cl_mem high, cl_mem other) {
  char* pointer = map(low, CL_MAP_READ, 0, 32);
  OK(clEnqueueCopyBuffer(c.queue, low, other, 0, 0, 32, 0, NULL, NULL));
  OK(fill(c.queue, high, 0, 32, NULL, NULL));
  OK(clEnqueueWriteBuffer(c.queue, other, CL_TRUE, 0, 32, pointer, 0, NULL, NULL));
  if (c.fixed) OK(unmap(low, pointer));
  // <- used-while-mapped: clEnqueueFillBuffer reading
  OK(fill(c.queue, whole, 0, 32, NULL, NULL));
  if (!c.fixed) OK(unmap(low, pointer));

  pointer = map(whole, CL_MAP_WRITE, 0, 32);
  if (c.fixed) OK(unmap(whole, pointer));
  // <- used-while-mapped: sub-buffer writing
  OK(clEnqueueReadBuffer(c.queue, low, CL_TRUE, 0, 32, data, 0, NULL, NULL));
  // <- used-while-mapped: differ
  OK(clEnqueueCopyBuffer(c.queue, whole, other, 32, 0, 32, 0, NULL, NULL));
  if (!c.fixed) OK(unmap(whole, pointer));
  OK(clFinish(c.queue));
}

static void across_queues(cl_mem buffer) {
  cl_command_queue second = new_queue(0);
  cl_event unmapped, gate = new_user_event();
  char* pointer = map(buffer, CL_MAP_WRITE, 0, 64);
  OK(clEnqueueUnmapMemObject(c.queue, buffer, pointer, 0, NULL, &unmapped));
  OK(clFlush(c.queue));
  // <- used-while-mapped: unmap orders
  OK(fill(second, buffer, 0, 64, PICK(unmapped, NULL), NULL));
  OK(clFinish(second));

  pointer = map(buffer, CL_MAP_WRITE, 0, 64);
  // <- used-while-mapped: clEnqueueFillBuffer
  OK(fill(second, buffer, 0, 64, gate, NULL));
  if (!c.fixed) OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(unmap(buffer, pointer));
  OK(clFinish(c.queue));
  if (c.fixed) OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clFinish(second));
  RELEASE(gate);
  RELEASE(unmapped);
  RELEASE(second);
}

static void unmaps(cl_mem buffer, cl_mem other) {
  char* pointer = map(buffer, CL_MAP_READ, 8, 32);
  if (!c.fixed) {
    unmap(other, pointer);       // <- invalid-unmap: buffer #1
    unmap(buffer, pointer + 4);  // <- invalid-unmap: 4 past
    unmap(buffer, data);         // <- invalid-unmap: clEnqueueUnmapMemObject
  }
  OK(unmap(buffer, pointer));
  OK(clFinish(c.queue));
  if (!c.fixed) unmap(buffer, pointer);  // <- invalid-unmap: already
}

static void leaks(void) {
  cl_mem buffer = new_buffer(0, 64);
  char *first = map(buffer, CL_MAP_READ, 0, 64), *second = map(buffer, CL_MAP_READ, 0, 64);
  OK(unmap(buffer, first));
  if (c.fixed) OK(unmap(buffer, second));
  // <- map-leak: released clEnqueueMapBuffer
  RELEASE(buffer);

  // <- object-leak: buffer
  buffer = new_buffer(0, 64);
  // <- map-leak: exit
  first = map(buffer, CL_MAP_WRITE, 0, 64);
  if (!c.fixed) return;
  OK(unmap(buffer, first));
  RELEASE(buffer);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  const size_t step = sub_buffer_step();
  cl_mem whole = new_buffer(0, 2 * step), other = new_buffer(0, 64);
  cl_mem low = new_sub_buffer(whole, 0, step), high = new_sub_buffer(whole, step, step);
  overlaps(whole, low);
  commands(whole, low, high, other);
  across_queues(other);
  unmaps(whole, other);
  leaks();
  RELEASE(high);
  RELEASE(low);
  RELEASE(other);
  RELEASE(whole);
  return case_close(&c);
}
