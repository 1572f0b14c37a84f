/* Lets a case launch many small kernels in few words. Each kernel takes (float *out, const float *in, int a, int b). */
#ifndef LAUNCHES_H
#define LAUNCHES_H
#include "marked.h"

#define KERNEL(name) "__kernel void " #name "(__global float *out, __global const float *in, int a, int b) {\n"
#define XY "  const int x = get_global_id(0), y = get_global_id(1);\n"
#define I "  const int i = get_global_id(0);\n"

static cl_program program;

/* Holds the numbers 0 to 7, over and over. */
static inline cl_mem floats(size_t count) {
  float* values = malloc(count * sizeof(float));
  for (size_t i = 0; i < count; i++) values[i] = i % 8;
  cl_mem buffer = case_buffer(&c, CL_MEM_COPY_HOST_PTR, count * sizeof(float), values);
  free(values);
  return buffer;
}

typedef struct {
  size_t global[3];
  size_t local[3];
  size_t offset[3];
  int a, b;
} Shape;

static inline void run_on(const char* name, cl_mem out, cl_mem in, Shape shape) {
  cl_kernel kernel = new_kernel(program, name);
  OK(clSetKernelArg(kernel, 0, sizeof out, &out));
  OK(clSetKernelArg(kernel, 1, sizeof in, &in));
  OK(clSetKernelArg(kernel, 2, sizeof shape.a, &shape.a));
  OK(clSetKernelArg(kernel, 3, sizeof shape.b, &shape.b));
  const cl_uint dimensions = shape.global[2] ? 3 : shape.global[1] ? 2 : 1;
  OK(clEnqueueNDRangeKernel(c.queue, kernel, dimensions, shape.offset, shape.global,
                            shape.local[0] ? shape.local : NULL, 0, NULL, NULL));
  OK(clFinish(c.queue));
  RELEASE(kernel);
}

static inline void run(const char* name, size_t out_count, size_t in_count, Shape shape) {
  cl_mem out = floats(out_count), in = floats(in_count);
  run_on(name, out, in, shape);
  RELEASE(out);
  RELEASE(in);
}
#endif
