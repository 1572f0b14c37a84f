// Accesses that miss their object, its alignment or its flags, each repaired on the boundary.
// expect: marked
// mode: default
#include "case.h"

static const char* kSource =
    "kernel void fill(global int *a) { a[get_global_id(0)] = 1; }\n"
    "kernel void left(global int *a, int first) { int i = get_global_id(0); if (i >= first) a[i - 1] = 1; }\n"
    "kernel void through(global int *a, int last) { for (int i = 0; i <= last; i++) a[i] = 1; }\n"
    "kernel void points(global float3 *a) { a[get_global_id(0)] = 1; }\n"
    "kernel void tile(global int *a) { local int t[8]; int i = get_local_id(0); t[i] = 1; a[0] = t[i]; }\n"
    "kernel void scratch(local int *t) { t[get_local_id(0)] = 1; }\n"
    "kernel void wide(global int *a, int skip) { *(global int4 *)(a + skip) = 1; }\n"
    "kernel void count(global int *a) { atomic_inc(a); }\n"
    "kernel void chase(global int *a, int value) { a[0] = value; barrier(CLK_GLOBAL_MEM_FENCE); a[a[0]] = 1; }\n"
    "kernel void scale(global int *a, int by) { a[(int)get_global_id(0) * by & 7] = 1; }\n"
    "kernel void rows(global int *a, int n) { if (get_global_id(1) < n) a[get_global_id(1) * 8 + get_global_id(0)] = "
    "1; }\n"
    "kernel void both(global int *restrict a, global int *restrict b) { a[get_global_id(0)] = b[get_global_id(0)]; }\n";

static Case c;
static cl_program program;
static cl_kernel kernel;
static cl_mem buffer;
static int zeros[1024];

static void prepare(const char* name, cl_mem_flags flags, size_t size) {
  if (kernel) OK(clReleaseKernel(kernel));
  if (buffer) OK(clReleaseMemObject(buffer));
  kernel = clCreateKernel(program, name, NULL);
  buffer = size ? case_buffer(&c, flags | CL_MEM_COPY_HOST_PTR, size, zeros) : NULL;
  if (strcmp(name, "scratch") != 0) OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
}

static void set_int(int value) { OK(clSetKernelArg(kernel, 1, sizeof value, &value)); }

static void run(size_t global, size_t local) {
  OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
  OK(clFinish(c.queue));
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  program = clCreateProgramWithSource(c.context, 1, &kSource, NULL, NULL);
  OK(clBuildProgram(program, 1, &c.device, "", NULL, NULL));

  prepare("fill", 0, c.fixed ? 256 : 240);
  run(64, 8);  // <- kernel-out-of-bounds: 240 60 rounded
  prepare("fill", 0, c.fixed ? 256 : 64);
  run(64, 8);  // <- kernel-out-of-bounds: 64 256 sizeof
  prepare("fill", 0, c.fixed ? 256 : 0);
  run(64, 8);  // <- kernel-out-of-bounds: NULL
  prepare("left", 0, 256);
  set_int(c.fixed ? 1 : 0);
  run(64, 8);  // <- kernel-out-of-bounds: before 256
  prepare("through", 0, 40);
  set_int(c.fixed ? 9 : 10);
  run(1, 1);  // <- kernel-out-of-bounds: 40 10 comparison
  prepare("points", 0, c.fixed ? 64 : 48);
  run(4, 1);  // <- kernel-out-of-bounds: float3 vload3
  prepare("tile", 0, 4);
  run(16, c.fixed ? 8 : 16);  // <- kernel-out-of-bounds: __local 32 change
  prepare("scratch", 0, 0);
  OK(clSetKernelArg(kernel, 0, c.fixed ? 32 : 8, NULL));
  run(8, 8);  // <- kernel-out-of-bounds: __local sizeof
  prepare("chase", 0, 40);
  set_int(c.fixed ? 9 : 10);
  run(1, 1);  // <- kernel-out-of-bounds: 40 10

  prepare("wide", 0, 64);
  set_int(c.fixed ? 4 : 2);
  run(1, 1);  // <- kernel-misaligned: 16 vload4
  prepare("count", c.fixed ? CL_MEM_READ_WRITE : CL_MEM_WRITE_ONLY, 4);
  run(8, 8);  // <- kernel-access-flags: CL_MEM_WRITE_ONLY atomic_inc
  prepare("scale", 0, 32);
  set_int(c.fixed ? 2147483647 / 2 : 2147483647 / 2 + 1);
  run(3, 1);  // <- index-overflow: 2147483648 int

  prepare("rows", 0, 256);
  set_int(c.fixed ? 1 : 8);
  run(8, 8);  // <- work-dim-mismatch: work_dim 32 256
  prepare("both", 0, 32);
  cl_mem other = case_buffer(&c, CL_MEM_COPY_HOST_PTR, 32, zeros);
  OK(clSetKernelArg(kernel, 1, sizeof other, c.fixed ? &other : &buffer));
  run(8, 8);  // <- kernel-arg-aliasing: restrict

  OK(clReleaseMemObject(other));
  OK(clReleaseMemObject(buffer));
  OK(clReleaseKernel(kernel));
  OK(clReleaseProgram(program));
  return case_close(&c);
}
