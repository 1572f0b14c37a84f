// The working directory and an -I folder both have config.h. The kernel must compute with the one the driver reads.
// expect: none
// mode: default
// PoCL and Intel's CPU runtime read the working directory's. A kernel that needs no twin tells which it was.
#include <sys/stat.h>
#include <unistd.h>
#include "case.h"

static const char *kSource =
    "#include \"config.h\"\n"
    "__kernel void direct(__global int *out) { out[0] = GAIN; }\n"
    "__kernel void scattered(__global int *out) { out[out[2]] = GAIN; }\n";

static void write_file(const char *path, const char *text) {
  FILE *file = fopen(path, "w");
  REQUIRE(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

int main(int argc, char **argv) {
  char folder[] = "/tmp/case-XXXXXX";
  REQUIRE(mkdtemp(folder) && chdir(folder) == 0 && mkdir("defaults", 0700) == 0);
  write_file("config.h", "#define GAIN 7\n");
  write_file("defaults/config.h", "#define GAIN 1\n");

  Case c = case_open(argc, argv);
  int out[3] = {0, 0, 1};
  size_t one = 1;
  cl_mem buffer = case_buffer(&c, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof out, out);
  for (int i = 0; i < 2; i++) {
    cl_kernel kernel = case_kernel(&c, kSource, i == 0 ? "direct" : "scattered", "-I defaults");
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clEnqueueNDRangeKernel(c.queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
    OK(clReleaseKernel(kernel));
  }
  OK(clEnqueueReadBuffer(c.queue, buffer, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));
  OK(clReleaseMemObject(buffer));
  case_close(&c);

  unlink("defaults/config.h"), unlink("config.h"), rmdir("defaults"), rmdir(folder);
  printf("%d %d\n", out[0], out[1]);
  REQUIRE(out[0] == out[1]);
  return 0;
}
