// Calls, builds and launches that need more than the specification promises, and programs that ask first.
// expect: marked
// mode: default
// options: --target minimum
// needs: cpu
#include "marked.h"

static const char* kSource =
    "typedef struct { char bytes[1016]; } Fits;\n"
    "typedef struct { char bytes[1017]; } Large;\n"
    "#define C(name) constant int *name\n"
    "kernel void plain(global int *out) { out[get_global_id(0)] = 1; }\n"
    "kernel __attribute__((reqd_work_group_size(4, 1, 1))) void fixed(global int *out) { out[get_global_id(0)] = 1; }\n"
    "kernel void tile(global int *out, local int *given) {\n"
    "  local int own[1024];\n"
    "  size_t i = get_local_id(0);\n"
    "  own[i] = given[i] = 1;\n"
    "  out[i] = own[i] + given[i];\n"
    "}\n"
    "kernel void table(C(in)) {}\n"
    "kernel void eight(C(a), C(b), C(c), C(d), C(e), C(f), C(g), C(h), global int *i) {}\n"
    "kernel void nine(C(a), C(b), C(c), C(d), C(e), C(f), C(g), C(h), C(i)) {}\n"
    "kernel void fits(global int *out, Fits value) {}\n"
    "kernel void large(global int *out, Large value) {}\n";

static cl_program program;

static void run(const char* name, cl_mem buffer, int buffers, size_t size, const void* last, size_t global,
                size_t local) {
  cl_kernel kernel = new_kernel(program, name);
  for (int i = 0; i < buffers; i++) OK(clSetKernelArg(kernel, i, sizeof buffer, &buffer));
  if (size) OK(clSetKernelArg(kernel, buffers, size, last));
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL, NULL));
  OK(clFinish(c.queue));
  RELEASE(kernel);
}

static void build(const char* source, const char* options) { RELEASE(built_program(source, options)); }

static void make_image(cl_channel_order order, size_t width) {
  const cl_image_format format = {order, CL_UNORM_INT8};
  MAKE(clCreateImage2D(c.context, 0, &format, width, 1, 0, NULL, &status));
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  program = built_program(kSource, "");
  static char bytes[1017];
  cl_mem small = new_buffer(0, 64), table = new_buffer(0, PICK(65536, 65540));

  run("plain", small, 1, 0, NULL, 16, PICK(0, 16));                            // <- not-portable: plain 16 minimum
  run(PICK("plain", "fixed"), small, 1, 0, NULL, 4, PICK(1, 4));               // <- not-portable: reqd_work_group_size
  run("tile", small, 1, PICK(28672, 28676), NULL, 1, 1);                       // <- not-portable: 32772 32768 4096
  run("table", table, 1, 0, NULL, 1, 1);                                       // <- not-portable: 65540 65536
  run(PICK("eight", "nine"), small, 9, 0, NULL, 1, 1);                         // <- not-portable: 9 __constant
  run(PICK("fits", "large"), small, 1, PICK(1016, 1017), bytes, 1, 1);         // <- not-portable: 1025 1024
  MAKE(clCreateBuffer(c.context, 0, (32 << 20) + PICK(0, 1), NULL, &status));  // <- not-portable: 33554433
  if (!c.fixed) clSVMFree(c.context, clSVMAlloc(c.context, 0, 64, 0));         // <- not-portable: SVM
  if (!c.fixed) MAKE(clCreateCommandQueueWithProperties(c.context, c.device, NULL, &status));  // <- not-portable: 2.0

  const char* guarded =
      "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\ntypedef double real;\n"
      "#else\ntypedef float real;\n#endif\nkernel void k(global real *a) { a[0] *= 0.5; }";
  build(PICK(guarded, "kernel void k(global double *a) { a[0] *= 0.5; }"), "");  // <- not-portable: cl_khr_fp64 double
  // <- not-portable: enables cl_khr_int64_base_atomics
  build(PICK(guarded, "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\nkernel void k() {}"), "");
  build(guarded, PICK("-cl-std=CL1.2", "-cl-std=CL3.0"));  // <- not-portable: 3.0

  if (!c.fixed) make_image(CL_RGBA, 1);  // <- not-portable: images
  if (device_number(CL_DEVICE_IMAGE_SUPPORT)) {
    make_image(CL_RGBA, PICK(8192, 8193));  // <- not-portable: width 8193
    make_image(PICK(CL_BGRA, CL_R), 1);     // <- not-portable: CL_R CL_UNORM_INT8
  }

  // From here on the program asks first.
  run("plain", small, 1, 0, NULL, 16, device_number(CL_DEVICE_MAX_WORK_GROUP_SIZE) >= 16 ? 16 : 1);
  run("tile", small, 1, 16 * 2048, NULL, 16, 16);
  if (has_extension("cl_khr_fp64")) build("kernel void k(global double *a) { a[0] *= 0.5; }", "");
  RELEASE(small);
  RELEASE(table);
  RELEASE(program);
  return case_close(&c);
}
