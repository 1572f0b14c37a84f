// Pairs of launches on two queues. Those with a byte in common need an order; the others only look so.
// expect: marked
// mode: default
#include "case.h"

static const char* kSource =
    "#define X (int)get_global_id(0)\n"
    "#define Y (int)get_global_id(1)\n"
    "kernel void every_other(global int *a, int first) { a[2 * (Y * 8 + X) + first] = 1; }\n"
    "kernel void columns(global int *a, int first) { a[Y * 16 + X + first] = 1; }\n"
    "kernel void rows(global int *a, int first) { a[(Y + first) * 8 + X] = 1; }\n"
    "kernel void interior(global int *a, int n) { if (X > 0 && Y > 0 && X < n && Y < n) a[Y * 8 + X] = 1; }\n"
    "kernel void neighbours(global int *a, int n) {\n"
    "  if (X > 0 && X < n && a[Y * 8 + X - 1] + a[Y * 8 + X + 1] == 99) a[0] = 0;\n"
    "}\n"
    "kernel void count(global int *a, int at) { atomic_inc(&a[at]); }\n"
    "kernel void paint(write_only image2d_t a, int first) { write_imagef(a, (int2)(X + first, Y), 1); }\n";

static Case c;
static cl_program program;
static cl_command_queue other_queue;
static int zeros[16 * 8];

static void run(cl_command_queue queue, const char* name, cl_mem memory, int value) {
  const size_t global[] = {8, 8};
  cl_kernel kernel = clCreateKernel(program, name, NULL);
  OK(clSetKernelArg(kernel, 0, sizeof memory, &memory));
  OK(clSetKernelArg(kernel, 1, sizeof value, &value));
  OK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, global, 0, NULL, NULL));
  OK(clReleaseKernel(kernel));
}

static void together(cl_mem memory, const char* first, int first_value, const char* second, int second_value) {
  run(c.queue, first, memory, first_value);
  run(other_queue, second, memory, second_value);
  OK(clFinish(c.queue));
  OK(clFinish(other_queue));
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  other_queue = clCreateCommandQueue(c.context, c.device, 0, NULL);
  program = clCreateProgramWithSource(c.context, 1, &kSource, NULL, NULL);
  OK(clBuildProgram(program, 1, &c.device, "", NULL, NULL));
  cl_mem buffer = case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros);
  const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
  const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 16, .image_height = 8};
  cl_mem image = clCreateImage(c.context, CL_MEM_READ_WRITE, &format, &shape, NULL, NULL);

  together(buffer, "every_other", 0, "every_other", 1);
  together(buffer, "count", 3, "count", 3);
  together(buffer, "rows", 0, "rows", c.fixed ? 8 : 7);            // <- queue-hazard: rows 224 256
  together(buffer, "columns", 0, "columns", c.fixed ? 8 : 7);      // <- queue-hazard: columns 28 32
  together(buffer, "every_other", 0, "count", c.fixed ? 7 : 6);    // <- queue-hazard: count every_other 24 28
  together(buffer, "interior", 7, "neighbours", c.fixed ? 1 : 7);  // <- queue-hazard: interior neighbours
  together(image, "paint", 0, "paint", c.fixed ? 8 : 7);           // <- queue-hazard: paint

  OK(clReleaseMemObject(image));
  OK(clReleaseMemObject(buffer));
  OK(clReleaseProgram(program));
  OK(clReleaseCommandQueue(other_queue));
  return case_close(&c);
}
