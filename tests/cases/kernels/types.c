// Images and buffers that are taken as the wrong type, and uses that only look so.
// expect: marked
// mode: default
#include "case.h"

static const char* kSource =
    "typedef struct { float2 at; float mass; } Body;\n"
    "typedef struct { int id; float mass; } Grain;\n"
    "kernel void look(read_only image2d_t in, sampler_t s, global float4 *out) {\n"
    "  out[get_global_id(0)] = read_imagef(in, s, (int2)(get_global_id(0), 0));\n"
    "}\n"
    "kernel void peek(read_only image2d_t in, sampler_t s, global float4 *out) {\n"
    "  if (read_imagef(in, s, (int2)(0)).x > 2) out[0] = convert_float4(read_imagei(in, s, (int2)(0)));\n"
    "}\n"
    "kernel void glance(read_only image2d_t in, sampler_t s, global float4 *out) {\n"
    "  if (sin((float)get_global_id(0)) > 0) out[get_global_id(0)] = read_imagef(in, s, (int2)(0));\n"
    "}\n"
    "kernel void number(global int *a) { a[get_global_id(0)] = get_global_id(0) + 1; }\n"
    "kernel void clear(global int *a) { a[get_global_id(0)] = 0; }\n"
    "kernel void halve(global float *a) { a[get_global_id(0)] *= 0.5f; }\n"
    "kernel void decrement(global int *a) { a[get_global_id(0)] = a[get_global_id(0)] - 1; }\n"
    "kernel void lighten(global Grain *a) { a[get_global_id(0)].mass *= 0.5f; }\n"
    "kernel void sort_key(global uint *a) { a[get_global_id(0)] = (a[get_global_id(0)] ^ 0x80000000u) + 1; }\n"
    "kernel void weigh(global Body *a) { a[get_global_id(0)].mass = 1; }\n";

enum { kCount = 8 };
static Case c;
static cl_program program;

static void launch(cl_kernel kernel, size_t items) {
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
  OK(clFinish(c.queue));
  OK(clReleaseKernel(kernel));
}

static void run(const char* name, cl_mem buffer) {
  cl_kernel kernel = clCreateKernel(program, name, NULL);
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  launch(kernel, kCount);
}

static void run_on(const char* name, size_t size, void* data) {
  cl_mem buffer = case_buffer(&c, CL_MEM_COPY_HOST_PTR, size, data);
  run(name, buffer);
  OK(clReleaseMemObject(buffer));
}

static void look(const char* name, cl_channel_type type, size_t width, cl_addressing_mode addressing,
                 cl_filter_mode filter) {
  static char pixels[kCount * 4];
  cl_image_format format = {CL_RGBA, type};
  cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = 1};
  cl_mem image = clCreateImage(c.context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, NULL);
  cl_sampler sampler = clCreateSampler(c.context, CL_FALSE, addressing, filter, NULL);
  cl_mem out = case_buffer(&c, CL_MEM_WRITE_ONLY, kCount * 16, NULL);
  cl_kernel kernel = clCreateKernel(program, name, NULL);
  OK(clSetKernelArg(kernel, 0, sizeof image, &image));
  OK(clSetKernelArg(kernel, 1, sizeof sampler, &sampler));
  OK(clSetKernelArg(kernel, 2, sizeof out, &out));
  launch(kernel, kCount);
  OK(clReleaseMemObject(image));
  OK(clReleaseMemObject(out));
  OK(clReleaseSampler(sampler));
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  program = clCreateProgramWithSource(c.context, 1, &kSource, NULL, NULL);
  OK(clBuildProgram(program, 1, &c.device, "", NULL, NULL));

  // <- image-access-mismatch: CL_UNSIGNED_INT8 read_imageui
  look("look", c.fixed ? CL_UNORM_INT8 : CL_UNSIGNED_INT8, kCount, CL_ADDRESS_NONE, CL_FILTER_NEAREST);
  // <- image-access-mismatch: CLK_FILTER_LINEAR
  look("look", CL_UNORM_INT8, kCount, CL_ADDRESS_CLAMP, c.fixed ? CL_FILTER_NEAREST : CL_FILTER_LINEAR);
  // <- kernel-out-of-bounds: image 7
  look("look", CL_UNORM_INT8, kCount - 1, c.fixed ? CL_ADDRESS_CLAMP : CL_ADDRESS_NONE, CL_FILTER_NEAREST);
  // <- image-access-mismatch: data CL_SIGNED_INT8
  look("glance", c.fixed ? CL_UNORM_INT8 : CL_SIGNED_INT8, kCount, CL_ADDRESS_NONE, CL_FILTER_NEAREST);
  look("peek", CL_UNORM_INT8, kCount, CL_ADDRESS_NONE, CL_FILTER_NEAREST);

  int ints[kCount] = {1, 2, 3, 4, 5, 6, 7, 8};
  float floats[kCount] = {1, 2, 3, 4, 5, 6, 7, 8};
  double doubles[kCount] = {1, 2, 3, 4, 5, 6, 7, 8};
  static char bodies[kCount * 20];
  run_on("halve", sizeof ints, c.fixed ? (void*)floats : (void*)ints);       // <- buffer-type-mismatch: float int
  run_on("halve", sizeof floats, c.fixed ? (void*)floats : (void*)doubles);  // <- buffer-type-mismatch: float double
  run_on("sort_key", sizeof floats, floats);
  run_on("weigh", c.fixed ? kCount * 16 : kCount * 16 + kCount, bodies);  // <- buffer-type-mismatch: Body 16 136

  int distances[kCount] = {0, 1 << 30, 1 << 30, 1 << 30, 1000000000, 1000000000, 1000000000, 1 << 30};
  float upwards[kCount] = {0, 1, 0, 1, 0, 2.5f, 0, 2.5f};
  struct {
    int id;
    float mass;
  } empty[kCount] = {{1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}};
  run_on("decrement", sizeof distances, distances);
  run_on("halve", sizeof upwards, upwards);
  run_on("lighten", sizeof empty, empty);
  run_on("decrement", sizeof ints, c.fixed ? (void*)ints : (void*)floats);  // <- buffer-type-mismatch: int float

  int shared[kCount];
  memcpy(shared, ints, sizeof ints);
  cl_mem buffer = case_buffer(&c, CL_MEM_USE_HOST_PTR, sizeof shared, shared);
  if (c.fixed) memcpy(shared, floats, sizeof floats);
  run("halve", buffer);  // <- buffer-type-mismatch: float int
  OK(clReleaseMemObject(buffer));

  buffer = case_buffer(&c, CL_MEM_READ_WRITE, sizeof ints, NULL);
  void* mapped = clEnqueueMapBuffer(c.queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, sizeof ints, 0, NULL, NULL, NULL);
  memcpy(mapped, c.fixed ? (void*)floats : (void*)ints, sizeof ints);
  OK(clEnqueueUnmapMemObject(c.queue, buffer, mapped, 0, NULL, NULL));
  run("halve", buffer);  // <- buffer-type-mismatch: float int

  run(c.fixed ? "clear" : "number", buffer);
  run("halve", buffer);  // <- buffer-type-mismatch: number float int

  OK(clReleaseMemObject(buffer));
  OK(clReleaseProgram(program));
  return case_close(&c);
}
