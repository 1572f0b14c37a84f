/* Makes 1,000 launches. The argument plants a mistake in one of them, which all later ones inherit. */
#include "case.h"

enum { ITEMS = 256, LAUNCHES = 1000 };

static const char* source =
    "kernel void advance(global float *x, float by) {\n"
    "  size_t i = get_global_id(0);\n"
    "  x[i] = 0.999f * x[i] + by;\n"
    "}\n"
    "kernel void bend(global float *x) {\n"
    "  size_t i = get_global_id(0);\n"
    "  if (i >= %d) x[i] += 1.0f;\n"
    "}\n"
    "kernel void mirror(global float *x, uint written) {\n"
    "  local float tile[64];\n"
    "  size_t l = get_local_id(0);\n"
    "  if (l < written) tile[l] = x[get_global_id(0)];\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  x[get_global_id(0)] = tile[63 - l];\n"
    "}\n"
    "kernel void total(global const float *x, global float *sum) {\n"
    "  local float part[256];\n"
    "  size_t l = get_local_id(0);\n"
    "  part[l] = x[get_global_id(0)];\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  if (get_global_id(0) != 0) return;\n"
    "  float all = 0;\n"
    "  for (size_t i = 0; i < get_local_size(0); i++) all += part[i];\n"
    "  *sum = all;\n"
    "}\n";

int main(int argc, char** argv) {
  Case c = case_open(argc, argv);
  const char* mistake = argc > 1 ? argv[1] : "";
#define IS(name) (strcmp(mistake, name) == 0)
  char text[2048];
  snprintf(text, sizeof text, source, IS("line") ? 17 : 20);
  cl_program program = clCreateProgramWithSource(c.context, 1, &(const char*){text}, NULL, NULL);
  OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  cl_kernel advance = clCreateKernel(program, "advance", NULL), bend = clCreateKernel(program, "bend", NULL);
  cl_kernel mirror = clCreateKernel(program, "mirror", NULL), total = clCreateKernel(program, "total", NULL);
  OK(clReleaseProgram(program));

  float start[ITEMS];
  for (int i = 0; i < ITEMS; i++) start[i] = i + 1;
  if (IS("upload")) start[9] = -1;
  cl_mem x = case_buffer(&c, 0, sizeof start, NULL), sum = case_buffer(&c, 0, sizeof(float), NULL);
  OK(clEnqueueWriteBuffer(c.queue, x, CL_TRUE, 0, sizeof start, start, 0, NULL, NULL)); /* the upload */
  cl_kernel kernels[] = {advance, bend, mirror, total};
  for (int i = 0; i < 4; i++) OK(clSetKernelArg(kernels[i], 0, sizeof x, &x));
  cl_uint written = IS("local") ? 60 : 64;
  OK(clSetKernelArg(mirror, 1, sizeof written, &written));
  OK(clSetKernelArg(total, 1, sizeof sum, &sum));

  size_t items = ITEMS, tile = 64;
  for (int launch = 1; launch <= LAUNCHES - IS("short"); launch++) {
    float by = IS("scalar") && launch == 250 ? 0.75f : IS("rounding") ? 0.5000001f : 0.5f;
    OK(clSetKernelArg(advance, 1, sizeof by, &by));
    cl_kernel kernel = launch == 400 ? bend : launch == 600 ? mirror : launch == 800 ? total : advance;
    const size_t* local = kernel == mirror ? &tile : kernel == total && !IS("group") ? &items : NULL;
    if (IS("dies") && launch == 700) _Exit(3);
    OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &items, local, 0, NULL, NULL)); /* the launch */
  }
  OK(clFinish(c.queue));
  for (int i = 0; i < 4; i++) OK(clReleaseKernel(kernels[i]));
  OK(clReleaseMemObject(x));
  OK(clReleaseMemObject(sum));
  return case_close(&c);
}
