// Uploads whose bytes alone do not settle their type, and correct programs that look like them.
// expect: marked
// mode: default
#include "marked.h"

static const char* kSource =
    "#define KERNEL(name, type) kernel void name(global const type *in, global int *out, int n)\n"
    "#define I get_global_id(0)\n"
    "typedef struct { int count; float scale; short data[]; } Flexible;\n"
    "typedef struct { int count; float scale; short data[1]; } Short;\n"
    "KERNEL(add, int) { out[I] = in[I] + 1; }\n"
    "KERNEL(copy, int) { out[I] = in[I]; }\n"
    "KERNEL(gather, int) { out[I] = in[out[I]] + 1; }\n"
    "KERNEL(even, int) { out[I] = in[2 * I] + 1; }\n"
    "KERNEL(halves, uint) { out[I] = in[2 * I] + in[2 * I + 1]; }\n"
    "KERNEL(pairs, int2) { out[I] = in[I].x + in[I].y; }\n"
    "KERNEL(scale, float) { out[I] = in[I] * 2; }\n"
    "KERNEL(bits, int) { out[I] = as_float(in[I]) * 2; }\n"
    "KERNEL(flags, uint) { out[I] = (in[I] >> 24) + 1; }\n"
    "KERNEL(flexible, Flexible) { out[I] = in->count + in->data[I] * in->scale; }\n"
    "KERNEL(old_style, Short) { out[I] = in->count + in->data[I] * in->scale; }\n";

enum { kCount = 64 };
static cl_program program;

static void run(const char* name, int items, size_t size, const void* data) {
  cl_kernel kernel = new_kernel(program, name);
  cl_mem in = case_buffer(&c, CL_MEM_COPY_HOST_PTR, size, (void*)data), out = new_buffer(0, items * sizeof(int));
  OK(clSetKernelArg(kernel, 0, sizeof in, &in));
  OK(clSetKernelArg(kernel, 1, sizeof out, &out));
  OK(clSetKernelArg(kernel, 2, sizeof items, &items));
  OK(launch(kernel, items));
  OK(clFinish(c.queue));
  RELEASE(in);
  RELEASE(out);
  RELEASE(kernel);
}

// No debug information names the type of such a copy.
static void run_untyped(const char* name, int items, size_t size, const void* data) {
  void* bytes = memcpy(malloc(size), data, size);
  run(name, items, size, bytes);
  free(bytes);
}

#define DATA(right, wrong) PICK(sizeof right, sizeof wrong), PICK((void*)&right, (void*)&wrong)
#define ONLY(data) sizeof data, &data

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  program = built_program(kSource, "");
  cl_int ints[kCount], sparse[2 * kCount] = {0};
  cl_long longs[kCount];
  for (int i = 0; i < kCount; i++) longs[i] = ints[i] = sparse[2 * i] = i - 3;
  for (int i = 0; i < 3; i++) sparse[2 * i] = 7;

  run_untyped("add", kCount, DATA(ints, longs));     // <- buffer-type-mismatch: int long
  run_untyped("copy", kCount, DATA(ints, longs));    // <- buffer-type-mismatch: int long
  run_untyped("gather", kCount, DATA(ints, longs));  // <- buffer-type-mismatch: int long
  run("add", kCount, DATA(ints, longs));             // <- buffer-type-mismatch: long debug
  run_untyped("add", 2 * kCount, ONLY(sparse));
  run_untyped("gather", 2 * kCount, ONLY(sparse));
  run_untyped("even", kCount, ONLY(sparse));
  run_untyped("even", kCount / 2, ONLY(sparse));
  run_untyped("pairs", kCount / 2, ONLY(sparse));
  run("add", kCount, ONLY(sparse));
  run("halves", kCount, ONLY(longs));

  int five = 5, seed = 1234567890, infinity = 1 << 30;
  float pi = 3.14f, two = 2, third = 1.0f / 3;
  run_untyped("add", 1, DATA(five, pi));    // <- buffer-type-mismatch: int float
  run_untyped("scale", 1, DATA(pi, five));  // <- buffer-type-mismatch: int float
  run("add", 1, DATA(infinity, two));       // <- buffer-type-mismatch: float debug
  run("add", 1, DATA(seed, third));         // <- buffer-type-mismatch: float debug
  run_untyped("add", 1, ONLY(seed));
  run_untyped("add", 1, ONLY(infinity));
  run("bits", 1, ONLY(pi));
  run("flags", 1, ONLY(pi));
  run("copy", 1, ONLY(pi));
  int one_as_bits = 0x3f800000;
  run("add", 1, ONLY(one_as_bits));

  float floats[3] = {0.1f, 0.2f, 0.3f};
  double doubles[3] = {0.1, 0.2, 0.3};
  run_untyped("scale", 3, DATA(floats, doubles));  // <- buffer-type-mismatch: float double
  unsigned char bytes[4 * kCount];
  for (int i = 0; i < 4 * kCount; i++) bytes[i] = i % 8 == 0 ? 200 : 0;
  run("add", kCount, ONLY(bytes));

  struct Flexible {
    int count;
    float scale;
    short data[];
  }* open = calloc(1, sizeof *open + 7 * sizeof(short));
  run("flexible", 7, sizeof *open + 7 * sizeof(short), open);
  run("old_style", 7, sizeof *open + 7 * sizeof(short), open);
  free(open);
  RELEASE(program);
  return case_close(&c);
}
