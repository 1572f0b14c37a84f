// Arguments with the wrong index, size, kind or type, judged by the kernel's source.
// expect: marked
// also: struct-layout-mismatch
// mode: default
// not-on: Intel, which has OpenCL 3.1, where a local argument may have no bytes
#include "marked.h"

static const char* const kSource =
    "typedef struct { char tag; float3 place; } Point;\n"
    "__kernel void blend(__global float *data, __local float *scratch, int count, float factor, Point point,\n"
    "                  ulong seed, uint bits) { data[0] = as_float(bits); }\n"
    "__kernel void sample(__read_only image2d_t from, __write_only image2d_t to, sampler_t sampler) {}\n";

enum { kData, kScratch, kCount, kFactor, kPoint, kSeed, kBits, kParameters };

#define SET(index, value) clSetKernelArg(kernel, index, sizeof(value), &(value))

static void buffers_and_local_memory(cl_kernel kernel, cl_mem buffer) {
  float values[16] = {0}, *pointer = values;
  // <- kernel-arg-mismatch: blend 7
  TRY(SET(PICK(kData, kParameters), buffer));
  // <- kernel-arg-mismatch: data 64
  TRY(clSetKernelArg(kernel, kData, PICK(sizeof buffer, sizeof values), &buffer));
  // <- kernel-arg-mismatch: data host pointer
  TRY(PICK(SET(kData, buffer), SET(kData, pointer)));
  // <- kernel-arg-mismatch: data address
  TRY(clSetKernelArg(kernel, kData, sizeof buffer, PICK((void*)&buffer, (void*)buffer)));
  // <- kernel-arg-mismatch: data queue
  TRY(PICK(SET(kData, buffer), SET(kData, c.queue)));
  // <- kernel-arg-mismatch: data __local
  TRY(clSetKernelArg(kernel, PICK(kScratch, kData), 256, NULL));
  // <- kernel-arg-mismatch: scratch __local
  TRY(clSetKernelArg(kernel, kScratch, sizeof buffer, PICK(NULL, &buffer)));
  // <- kernel-arg-mismatch: scratch 0
  TRY(clSetKernelArg(kernel, kScratch, PICK(1, 0), NULL));
  OK(clSetKernelArg(kernel, kData, sizeof buffer, NULL));
}

static void values(cl_kernel kernel, cl_mem buffer) {
  const cl_int three = 3, large = 1 << 30;
  const cl_float half = 0.5F, thousand = 1000.0F, zero = 0;
  const cl_double wide_half = 0.5;
  const cl_ulong wide_three = 3;
  const struct {
    char tag;
    float place[3];
  } loose = {0};
  const struct {
    cl_char tag;
    cl_float3 place;
  } point = {0};
  // <- kernel-arg-mismatch: count 4 8
  TRY(PICK(SET(kCount, three), SET(kCount, wide_three)));
  // <- kernel-arg-mismatch: factor 4 8
  TRY(PICK(SET(kFactor, half), SET(kFactor, wide_half)));
  // <- kernel-arg-mismatch: point 32 16 padding
  TRY(PICK(SET(kPoint, point), SET(kPoint, loose)));
  // <- kernel-arg-mismatch: count NULL
  TRY(clSetKernelArg(kernel, kCount, sizeof three, PICK(&three, NULL)));
  // <- kernel-arg-mismatch: seed buffer
  TRY(PICK(SET(kSeed, wide_three), SET(kSeed, buffer)));
  // <- kernel-arg-mismatch: factor int 3
  TRY(PICK(SET(kFactor, zero), SET(kFactor, three)));
  // <- kernel-arg-mismatch: count float 1000
  TRY(PICK(SET(kCount, large), SET(kCount, thousand)));
  OK(SET(kBits, half)); /* The kernel wants a float's bits. */
}

static void images(cl_kernel kernel, cl_mem buffer) {
  cl_mem readable = new_image(CL_MEM_READ_ONLY, 4, 4), writable = new_image(CL_MEM_WRITE_ONLY, 4, 4);
  cl_mem volume = clCreateImage3D(c.context, CL_MEM_READ_ONLY, &kRgba8, 2, 2, 2, 0, 0, NULL, NULL);
  cl_sampler sampler = clCreateSampler(c.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, NULL);
  const cl_int mode = 0x14;
  // <- kernel-arg-mismatch: from image buffer
  TRY(PICK(SET(0, readable), SET(0, buffer)));
  // <- kernel-arg-mismatch: from CL_MEM_OBJECT_IMAGE3D
  TRY(PICK(SET(0, readable), SET(0, volume)));
  // <- invalid-argument: to CL_MEM_READ_ONLY
  TRY(PICK(SET(1, writable), SET(1, readable)));
  // <- kernel-arg-mismatch: sampler 4
  TRY(PICK(SET(2, sampler), SET(2, mode)));
  RELEASE(sampler);
  RELEASE(volume);
  RELEASE(writable);
  RELEASE(readable);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  SKIP_UNLESS(device_number(CL_DEVICE_IMAGE_SUPPORT));
  cl_program program = built_program(kSource, "");
  cl_kernel blend = new_kernel(program, "blend"), sample = new_kernel(program, "sample");
  cl_mem buffer = new_buffer(0, 64);
  buffers_and_local_memory(blend, buffer);
  values(blend, buffer);
  images(sample, buffer);
  RELEASE(buffer);
  RELEASE(sample);
  RELEASE(blend);
  RELEASE(program);
  return case_close(&c);
}
