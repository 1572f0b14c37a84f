/* A program of scenes runs them all. With the argument "fixed" they are correct, and otherwise each makes the mistakes
 * that its lines are marked with, as in tests/cases. */
#ifndef EXTENSION_SCENES_H
#define EXTENSION_SCENES_H
#include "marked.h"

enum { N = 64, BYTES = N * sizeof(cl_int) };

static const char* kSource =
    "kernel void count(global int* out, int first) { out[get_global_id(0)] = first + get_global_id(0); }\n"
    "kernel void scatter(global int* out, global const int* at) { out[at[get_global_id(0)]] += 7; }\n"
    "kernel void follow(global const ulong* table) { ((global int*)table[0])[get_global_id(0)] = 5; }\n"
    "kernel void ignore(global int* unused) {}\n";

static cl_program program;

#define LOOK_UP(pointer, name) (pointer = clGetExtensionFunctionAddressForPlatform(c.platform, name))

static void open_scenes(int argc, char** argv) {
  c = case_open(argc, argv);
  program = clCreateProgramWithSource(c.context, 1, &kSource, NULL, NULL);
  OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
}

static int close_scenes(void) {
  OK(clReleaseProgram(program));
  puts("all scenes ended");
  return case_close(&c);
}

/* Returns 0 if the device lacks the extension. */
static inline cl_version version_of(const char* extension) {
  cl_name_version all[256];
  size_t size = 0;
  if (clGetDeviceInfo(c.device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof all, all, &size) != CL_SUCCESS) return 0;
  for (size_t i = 0; i < size / sizeof all[0]; i++) {
    if (strcmp(all[i].name, extension) == 0) return all[i].version;
  }
  return 0;
}

static cl_kernel kernel_named(const char* name) { return clCreateKernel(program, name, NULL); }
#endif
