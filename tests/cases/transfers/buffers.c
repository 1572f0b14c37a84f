// Transfers that leave their buffer or overlap themselves. Each repair ends on the last byte that is allowed.
// expect: marked
// mode: api
#include "marked.h"

static char data[8192];
static const size_t kOrigin[3] = {0};

static void ranges(cl_mem buffer, cl_mem small) {
  // <- transfer-out-of-bounds: reads 1021 4 1024
  TRY(clEnqueueReadBuffer(c.queue, buffer, CL_TRUE, PICK(1020, 1021), 4, data, 0, NULL, NULL));
  // <- transfer-out-of-bounds: writes 4096 1024 element
  TRY(clEnqueueWriteBuffer(c.queue, buffer, CL_TRUE, 0, PICK(1024, 4096), data, 0, NULL, NULL));
  // <- transfer-out-of-bounds: fills 512 513
  TRY(fill(c.queue, buffer, 512, PICK(512, 513), NULL, NULL));
  // <- transfer-out-of-bounds: writes 1024 256
  TRY(clEnqueueCopyBuffer(c.queue, buffer, small, 0, 0, PICK(256, 1024), 0, NULL, NULL));
  // <- transfer-out-of-bounds: reads 257 256
  TRY(clEnqueueCopyBuffer(c.queue, small, buffer, 0, 0, PICK(256, 257), 0, NULL, NULL));
  // <- transfer-out-of-bounds: share 99 100
  TRY(clEnqueueCopyBuffer(c.queue, buffer, buffer, 0, PICK(100, 99), 100, 0, NULL, NULL));
  // <- transfer-out-of-bounds: maps 1000 25
  void* map = clEnqueueMapBuffer(c.queue, buffer, CL_TRUE, CL_MAP_READ, 1000, PICK(24, 25), 0, NULL, NULL, NULL);
  if (map) OK(clEnqueueUnmapMemObject(c.queue, buffer, map, 0, NULL, NULL));
}

/* The buffer is 16 rows of 64 bytes. */
static void rectangles(cl_mem buffer) {
  const size_t corner[3] = {48, PICK(12, 13), 0}, tile[3] = {16, 4, 1};
  // <- transfer-out-of-bounds: 1088 1024
  TRY(clEnqueueReadBufferRect(c.queue, buffer, CL_TRUE, corner, kOrigin, tile, 64, 0, 0, 0, data, 0, NULL, NULL));
  const size_t beside[3] = {PICK(16, 15), 0, 0};
  // <- transfer-out-of-bounds: share 15 16
  TRY(clEnqueueCopyBufferRect(c.queue, buffer, buffer, kOrigin, beside, tile, 64, 0, 64, 0, 0, NULL, NULL));
}

static void sub_buffers(void) {
  const size_t step = sub_buffer_step();
  cl_mem whole = new_buffer(0, 4 * step);
  cl_mem low = new_sub_buffer(whole, 0, 2 * step), high = new_sub_buffer(whole, step, step);
  // <- transfer-out-of-bounds: sub-buffer parent
  TRY(clEnqueueReadBuffer(c.queue, high, CL_TRUE, PICK(0, step), step, data, 0, NULL, NULL));
  // <- transfer-out-of-bounds: share CL_MEM_COPY_OVERLAP
  TRY(clEnqueueCopyBuffer(c.queue, low, high, PICK(0, 1), 0, step, 0, NULL, NULL));
  OK(clFinish(c.queue));
  RELEASE(high);
  RELEASE(low);
  RELEASE(whole);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  cl_mem buffer = new_buffer(0, 1024), small = new_buffer(0, 256);
  ranges(buffer, small);
  rectangles(buffer);
  sub_buffers();
  RELEASE(small);
  RELEASE(buffer);
  return case_close(&c);
}
