/* Launches a kernel twice, from the binary in the file that its argument names. Without that file it builds from source
 * and saves the binary there. */
#include "case.h"

static const char* source = "kernel void ramp(global int *out) { out[get_global_id(0)] = 1; }";

static void save(cl_program program, const char* path) {
  size_t size = 0;
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  unsigned char* binary = malloc(size);
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
  FILE* file = fopen(path, "wb");
  REQUIRE(file && fwrite(binary, 1, size, file) == size && fclose(file) == 0);
  free(binary);
}

static cl_program load(const Case* c, FILE* file, cl_int* status) {
  static unsigned char bytes[16 << 20];
  const unsigned char* binary = bytes;
  size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  return clCreateProgramWithBinary(c->context, 1, &c->device, &size, &binary, NULL, status);
}

int main(int argc, char** argv) {
  Case c = case_open(argc, argv);
  cl_int status;
  FILE* saved = fopen(argv[1], "rb");
  const int is_saved = saved != NULL;
  cl_program program =
      is_saved ? load(&c, saved, &status) : clCreateProgramWithSource(c.context, 1, &source, NULL, &status);
  OK(status);
  OK(clBuildProgram(program, 1, &c.device, "", NULL, NULL));
  if (!is_saved) save(program, argv[1]);

  size_t items = 16;
  cl_kernel kernel = clCreateKernel(program, "ramp", &status);
  cl_mem out = case_buffer(&c, CL_MEM_READ_WRITE, items * sizeof(cl_int), NULL);
  OK(clSetKernelArg(kernel, 0, sizeof out, &out));
  for (int round = 0; round < 2; round++)
    OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
  OK(clFinish(c.queue));
  OK(clReleaseMemObject(out));
  OK(clReleaseKernel(kernel));
  OK(clReleaseProgram(program));
  return case_close(&c);
}
