// Launches the kernel 'k' of a file twice:  launch FILE GLOBAL[/LOCAL] ARGUMENT...
// A size is "8" or "8x4". An argument is "b40" for a zeroed buffer of 40 bytes, "l40" for local memory, or an int.
#include "case.h"

static cl_uint read_sizes(const char* text, size_t* sizes) {
  char* end = NULL;
  sizes[0] = strtoul(text, &end, 10);
  if (*end != 'x') return 1;
  sizes[1] = strtoul(end + 1, NULL, 10);
  return 2;
}

int main(int argc, char** argv) {
  Case c = case_open(argc, argv);
  static char source[4096] = "// The host puts this line in front.\n";
  FILE* file = fopen(argv[1], "r");
  REQUIRE(file && fread(source + strlen(source), 1, 4000, file) > 0);
  fclose(file);
  cl_kernel kernel = case_kernel(&c, source, "k", "");

  static char zeros[1 << 16];
  cl_mem buffers[8] = {0};
  for (int index = 0; index + 3 < argc; index++) {
    const char* word = argv[index + 3];
    const int number = (int)strtol(word + (word[0] >= 'a'), NULL, 10);
    if (word[0] == 'b') {
      buffers[index] = case_buffer(&c, CL_MEM_COPY_HOST_PTR, number, zeros);
      OK(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffers[index]));
    } else if (word[0] == 'l') {
      OK(clSetKernelArg(kernel, index, number, NULL));
    } else {
      OK(clSetKernelArg(kernel, index, sizeof number, &number));
    }
  }

  size_t global[2];
  size_t local[2];
  const cl_uint dimensions = read_sizes(argv[2], global);
  const char* slash = strchr(argv[2], '/');
  if (slash) read_sizes(slash + 1, local);
  for (int round = 0; round < 2; round++) {
    OK(clEnqueueNDRangeKernel(c.queue, kernel, dimensions, NULL, global, slash ? local : NULL, 0, NULL, NULL));
  }
  OK(clFinish(c.queue));
  for (int index = 0; index < 8; index++) {
    if (buffers[index]) clReleaseMemObject(buffers[index]);
  }
  clReleaseKernel(kernel);
  return case_close(&c);
}
