// Host pointers that are too small, gone too early, or not what was meant, in every kind of memory.
// expect: marked
// mode: api
// needs: preload
#define _GNU_SOURCE
#include <malloc.h>
#include <sys/mman.h>

#include "host.h"

static cl_mem buffer;
static char table[100];

/* Uploads only read, so the overrun harms nothing. */
static void send_one_byte_too_many(const void* source, size_t size) {
  upload(buffer, CL_TRUE, size + !c.fixed, source);
}

static void* pages(int count) {
  char* start = mmap(NULL, (count + 1) * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  munmap(start + count * 4096, 4096);
  return start;
}

static void overrun_each_kind_of_block(void) {
  void* aligned = NULL;
  char* block = malloc(100);
  REQUIRE(posix_memalign(&aligned, 256, 3000) == 0);
  send_one_byte_too_many(block, 100);                       // <- host-ptr-too-small: 101 100
  send_one_byte_too_many(block + 60, 40);                   // <- host-ptr-too-small: 41 40 60
  send_one_byte_too_many(calloc(10, 7), 70);                // <- host-ptr-too-small: 71 70
  send_one_byte_too_many(aligned, 3000);                    // <- host-ptr-too-small: 3001 3000
  send_one_byte_too_many(aligned_alloc(64, 128), 128);      // <- host-ptr-too-small: 129 128
  send_one_byte_too_many(realloc(malloc(900), 50), 50);     // <- host-ptr-too-small: 51 50
  send_one_byte_too_many(realloc(malloc(50), 5000), 5000);  // <- host-ptr-too-small: 5001 5000
  send_one_byte_too_many(strdup("text"), 5);                // <- host-ptr-too-small: 6 5
  send_one_byte_too_many(table, sizeof table);              // <- host-ptr-too-small: 101 100 table
  upload(buffer, CL_TRUE, malloc_usable_size(block), block);

  char* large = calloc(1, 3 << 20);
  send_one_byte_too_many(large + (3 << 20) - 8, 8);  // <- host-ptr-too-small: 9 8 3145728
  // <- host-ptr-too-small: 8193 8192
  OK(clReleaseMemObject(case_buffer(&c, CL_MEM_USE_HOST_PTR, 8192 + !c.fixed, pages(2))));
}

static void overrun_a_frame(void) {
  char local[64] = {0};
  upload(buffer, CL_TRUE, c.fixed ? sizeof local : 4 * sizeof local, local);  // <- host-ptr-too-small: 256 local
}

static void overrun_by_a_pitch(void) {
  const size_t origin[] = {0, 0, 0}, region[] = {16, 4, 1}, pitch = c.fixed ? 16 : 20;
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  char* rows = calloc(4, 16);
  // <- host-ptr-too-small: 76 64
  OK(clEnqueueWriteBufferRect(c.queue, buffer, CL_TRUE, origin, origin, region, 0, 0, pitch, 0, rows, 0, NULL, NULL));
  // <- host-ptr-too-small: 80 64
  OK(clReleaseMemObject(clCreateImage2D(c.context, CL_MEM_COPY_HOST_PTR, &format, 4, c.fixed ? 4 : 5, 0, rows, NULL)));
}

static void wait_if_fixed(void) {
  if (c.fixed) OK(clFinish(c.queue));
}

static void let_go_during_a_transfer(void) {
  int* values = counting(kCount);
  upload(buffer, CL_FALSE, 64, values + 100);
  wait_if_fixed();
  free(values);  // <- host-ptr-freed: freed clEnqueueWriteBuffer

  values = counting(kCount);
  download(buffer, CL_FALSE, kBytes, values);
  wait_if_fixed();
  values = realloc(values, 2 * kBytes);  // <- host-ptr-freed: reallocated clEnqueueReadBuffer

  void* mapped = pages(4);
  upload(buffer, CL_FALSE, kBytes, mapped);
  wait_if_fixed();
  munmap(mapped, kBytes);  // <- host-ptr-freed: unmapped
  OK(clFinish(c.queue));

  if (!c.fixed) free(values);
  upload(buffer, CL_TRUE, 64, values);  // <- host-ptr-freed: freed before
}

static void upload_a_local(void) {
  int local[16] = {0};
  upload(buffer, c.fixed, sizeof local, local);  // <- host-ptr-freed: returned 64
}

static cl_mem wrap_a_local(void) {
  int local[16] = {0};
  return case_buffer(&c, c.fixed ? CL_MEM_COPY_HOST_PTR : CL_MEM_USE_HOST_PTR, sizeof local, local);
}

static void let_go_under_an_object(void) {
  int* values = counting(kCount);
  cl_mem whole = case_buffer(&c, CL_MEM_USE_HOST_PTR, kBytes, values);
  cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 64}, NULL);
  OK(clReleaseMemObject(whole));
  if (c.fixed) OK(clReleaseMemObject(part));
  free(values);  // <- host-ptr-freed: CL_MEM_USE_HOST_PTR
  if (!c.fixed) OK(clReleaseMemObject(part));

  cl_mem dangling = wrap_a_local();
  sink = element(dangling, 0);  // <- host-ptr-freed: returned CL_MEM_USE_HOST_PTR
  finish_and_release(dangling);
}

static void share_host_memory(void) {
  int* values = counting(kCount);
  cl_mem low = case_buffer(&c, CL_MEM_USE_HOST_PTR, kBytes / 2 + (c.fixed ? 0 : 4), values);
  cl_mem high = case_buffer(&c, CL_MEM_USE_HOST_PTR, kBytes / 2, values + kCount / 2);
  upload(high, CL_TRUE, 64, table);
  sink = element(low, kCount / 2 - c.fixed);  // <- host-ptr-overlap: 4 8196
  finish_and_release(low);
  finish_and_release(high);
  free(values);
}

static void pass_the_address_of_a_pointer(void) {
  struct {
    int* values;
    char room[64];
  } holder = {counting(16)};
  upload(buffer, CL_TRUE, 64, c.fixed ? (void*)holder.values : &holder.values);  // <- host-ptr-suspicious: 64
  upload(buffer, CL_TRUE, sizeof holder.values, &holder.values);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  buffer = counting_buffer(kCount);
  overrun_each_kind_of_block();
  overrun_a_frame();
  overrun_by_a_pitch();
  let_go_during_a_transfer();
  upload_a_local();
  OK(clFinish(c.queue));
  let_go_under_an_object();
  share_host_memory();
  pass_the_address_of_a_pointer();
  finish_and_release(buffer);
  return case_close(&c);
}
