/* Runs kernels and prints their buffers, so that a test can compare a native run with a checked one.
 *
 *   run_kernels FILE[,FILE...] OPTIONS [-- KERNEL GLOBAL LOCAL ARGUMENT...]...
 *
 * A file may be SPIR-V. Several are compiled apart and linked. An argument is KIND:NUMBER:
 *   int:V      a value             ramp:N     N ints 0, 1, 2...     zeros:N   N zero ints
 *   local:N    N ints              fresh:N    N unwritten ints      same:I    the Ith buffer made so far
 *   sub:N      the first N of 4096 ramp ints  image:N  N by N float4 texels
 *   sampler:B  1 clamps, 0 does not           null:0
 * With THROUGH_BINARY set, the program is made again from its binary. */
#include "case.h"

enum { kMaxBuffers = 256, kMaxFiles = 4, kParentInts = 4096 };

static Case c;
static cl_mem buffers[kMaxBuffers];
static size_t lengths[kMaxBuffers]; /* in ints; 0 for what is not printed */
static int buffer_count;

static cl_program program_from(const char* path) {
  static char text[1 << 20];
  FILE* file = fopen(path, "rb");
  REQUIRE(file);
  const char* source = text;
  size_t length = fread(text, 1, sizeof text, file);
  fclose(file);
  cl_int status;
  cl_program program = strstr(path, ".spv") ? clCreateProgramWithIL(c.context, text, length, &status)
                                            : clCreateProgramWithSource(c.context, 1, &source, &length, &status);
  OK(status);
  return program;
}

static void require_built(cl_program program, cl_int status) {
  static char log[1 << 16];
  if (status == CL_SUCCESS) return;
  clGetProgramBuildInfo(program, c.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
  fprintf(stderr, "%s\n", log);
  exit(CASE_BROKEN);
}

static cl_program build(char* paths, const char* options) {
  cl_program units[kMaxFiles];
  cl_uint count = 0;
  for (char* path = strtok(paths, ","); path; path = strtok(NULL, ",")) units[count++] = program_from(path);
  if (count == 1) {
    require_built(units[0], clBuildProgram(units[0], 0, NULL, options, NULL, NULL));
    return units[0];
  }
  for (cl_uint i = 0; i < count; i++) {
    require_built(units[i], clCompileProgram(units[i], 0, NULL, options, 0, NULL, NULL, NULL, NULL));
  }
  cl_int status;
  cl_program linked = clLinkProgram(c.context, 0, NULL, "", count, units, NULL, NULL, &status);
  require_built(linked, status);
  for (cl_uint i = 0; i < count; i++) OK(clReleaseProgram(units[i]));
  return linked;
}

static cl_program through_binary(cl_program program) {
  size_t size;
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  unsigned char* binary = malloc(size);
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
  OK(clReleaseProgram(program));
  program = clCreateProgramWithBinary(c.context, 1, &c.device, &size, (const unsigned char**)&binary, NULL, NULL);
  free(binary);
  require_built(program, clBuildProgram(program, 0, NULL, "", NULL, NULL));
  return program;
}

static cl_mem keep(cl_mem buffer, size_t printed_ints) {
  REQUIRE(buffer && buffer_count < kMaxBuffers);
  lengths[buffer_count] = printed_ints;
  return buffers[buffer_count++] = buffer;
}

static cl_mem filled(size_t ints, int step) {
  int* values = malloc(ints * sizeof(int));
  for (size_t i = 0; i < ints; i++) values[i] = (int)i * step;
  cl_mem buffer = case_buffer(&c, CL_MEM_COPY_HOST_PTR, ints * sizeof(int), values);
  free(values);
  return keep(buffer, ints);
}

static cl_mem image(size_t side) {
  const cl_image_format format = {CL_RGBA, CL_FLOAT};
  const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = side, .image_height = side};
  float* texels = malloc(side * side * 4 * sizeof(float));
  for (size_t i = 0; i < side * side * 4; i++) texels[i] = (float)i;
  cl_mem made = clCreateImage(c.context, CL_MEM_COPY_HOST_PTR, &format, &shape, texels, NULL);
  free(texels);
  return keep(made, 0);
}

static cl_mem memory_for(const char* kind, int number) {
  if (strcmp(kind, "ramp") == 0) return filled(number, 1);
  if (strcmp(kind, "zeros") == 0) return filled(number, 0);
  if (strcmp(kind, "fresh") == 0) return keep(case_buffer(&c, 0, number * sizeof(int), NULL), 0);
  if (strcmp(kind, "same") == 0) return buffers[number];
  if (strcmp(kind, "image") == 0) return image(number);
  if (strcmp(kind, "null") == 0) return NULL;
  REQUIRE(strcmp(kind, "sub") == 0);
  const cl_buffer_region region = {0, number * sizeof(int)};
  return keep(clCreateSubBuffer(filled(kParentInts, 1), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL), 0);
}

static void set_argument(cl_kernel kernel, cl_uint index, const char* text, cl_sampler samplers[2]) {
  char kind[16];
  int number;
  REQUIRE(sscanf(text, "%15[a-z]:%d", kind, &number) == 2);
  if (strcmp(kind, "int") == 0) {
    OK(clSetKernelArg(kernel, index, sizeof number, &number));
  } else if (strcmp(kind, "local") == 0) {
    OK(clSetKernelArg(kernel, index, number * sizeof(int), NULL));
  } else if (strcmp(kind, "sampler") == 0) {
    const cl_addressing_mode mode = number ? CL_ADDRESS_CLAMP_TO_EDGE : CL_ADDRESS_NONE;
    if (!samplers[number]) samplers[number] = clCreateSampler(c.context, CL_FALSE, mode, CL_FILTER_NEAREST, NULL);
    OK(clSetKernelArg(kernel, index, sizeof(cl_sampler), &samplers[number]));
  } else {
    cl_mem memory = memory_for(kind, number);
    OK(clSetKernelArg(kernel, index, sizeof memory, &memory));
  }
}

static void print_and_release(int number) {
  if (lengths[number] != 0) {
    int* values = malloc(lengths[number] * sizeof(int));
    OK(clEnqueueReadBuffer(c.queue, buffers[number], CL_TRUE, 0, lengths[number] * sizeof(int), values, 0, NULL, NULL));
    for (size_t i = 0; i < lengths[number]; i++) printf("%d ", values[i]);
    free(values);
  }
  printf("\n");
  OK(clReleaseMemObject(buffers[number]));
}

int main(int argc, char** argv) {
  c = case_open(1, argv);
  cl_program program = build(argv[1], argv[2]);
  if (getenv("THROUGH_BINARY")) program = through_binary(program);
  cl_sampler samplers[2] = {NULL, NULL};
  for (int at = 3; at < argc;) {
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, argv[at + 1], &status);
    OK(status);
    const size_t global = atoi(argv[at + 2]), local = atoi(argv[at + 3]);
    at += 4;
    for (cl_uint index = 0; at < argc && strcmp(argv[at], "--") != 0; index++) {
      set_argument(kernel, index, argv[at++], samplers);
    }
    OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL, NULL));
    OK(clFinish(c.queue));
    OK(clReleaseKernel(kernel));
  }
  for (int i = 0; i < buffer_count; i++) print_and_release(i);
  for (int i = 0; i < 2; i++) {
    if (samplers[i]) OK(clReleaseSampler(samplers[i]));
  }
  OK(clReleaseProgram(program));
  return case_close(&c);
}
