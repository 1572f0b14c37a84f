/* Helpers for the cases about host memory. */
#ifndef HOST_H
#define HOST_H
#include "case.h"

enum { kCount = 4096, kBytes = kCount * sizeof(int) };

static Case c;
static volatile int sink;

static inline int* counting(size_t count) {
  int* values = malloc(count * sizeof(int));
  for (size_t i = 0; i < count; i++) values[i] = i;
  return values;
}

/* Element i holds i. */
static inline cl_mem counting_buffer(size_t count) {
  int* values = counting(count);
  cl_mem buffer = case_buffer(&c, CL_MEM_COPY_HOST_PTR, count * sizeof(int), values);
  free(values);
  return buffer;
}

static inline int* map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size) {
  cl_int status;
  int* pointer = clEnqueueMapBuffer(c.queue, buffer, CL_TRUE, flags, offset, size, 0, NULL, NULL, &status);
  OK(status);
  return pointer;
}

static inline void unmap(cl_mem buffer, void* pointer) {
  OK(clEnqueueUnmapMemObject(c.queue, buffer, pointer, 0, NULL, NULL));
}

static inline void upload(cl_mem buffer, cl_bool blocking, size_t size, const void* source) {
  OK(clEnqueueWriteBuffer(c.queue, buffer, blocking, 0, size, source, 0, NULL, NULL));
}

static inline void download(cl_mem buffer, cl_bool blocking, size_t size, void* target) {
  OK(clEnqueueReadBuffer(c.queue, buffer, blocking, 0, size, target, 0, NULL, NULL));
}

static inline int element(cl_mem buffer, size_t index) {
  int value;
  OK(clEnqueueReadBuffer(c.queue, buffer, CL_TRUE, index * sizeof value, sizeof value, &value, 0, NULL, NULL));
  return value;
}

static inline void finish_and_release(cl_mem buffer) {
  OK(clFinish(c.queue));
  OK(clReleaseMemObject(buffer));
}

static inline cl_kernel doubling_kernel(void) {
  const char* source =
      "kernel void twice(global const int *in, global int *out) { out[get_global_id(0)] = 2 * in[get_global_id(0)]; }";
  return case_kernel(&c, source, "twice", "");
}

static inline void launch(cl_kernel kernel) {
  size_t items = kCount;
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
}

static inline void launch_on(cl_kernel kernel, cl_mem in, cl_mem out) {
  OK(clSetKernelArg(kernel, 0, sizeof in, &in));
  OK(clSetKernelArg(kernel, 1, sizeof out, &out));
  launch(kernel);
}
#endif
