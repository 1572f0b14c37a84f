// Between two builds, a header is added to a folder that comes earlier on the include path.
// expect: none
// mode: default
#include <sys/stat.h>
#include <unistd.h>

#include "case.h"

static const char *kSource =
    "#include \"config.h\"\n"
    "__kernel void work(__global int *out) { out[out[1]] = VALUE; }\n";

static void write_header(const char *path, int value) {
  FILE *file = fopen(path, "w");
  REQUIRE(file);
  fprintf(file, "#define VALUE %d\n", value);
  fclose(file);
}

static int run(Case *c) {
  int out[2] = {0, 0};
  cl_kernel kernel = case_kernel(c, kSource, "work", "-I site -I defaults");
  cl_mem buffer = case_buffer(c, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof out, out);
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  OK(clEnqueueTask(c->queue, kernel, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(c->queue, buffer, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));
  OK(clReleaseMemObject(buffer));
  OK(clReleaseKernel(kernel));
  return out[0];
}

int main(int argc, char **argv) {
  char folder[] = "headers-XXXXXX";
  REQUIRE(mkdtemp(folder) && chdir(folder) == 0 && mkdir("site", 0700) == 0 && mkdir("defaults", 0700) == 0);
  Case c = case_open(argc, argv);
  write_header("defaults/config.h", 1);
  REQUIRE(run(&c) == 1);
  write_header("site/config.h", 2);
  int value = run(&c);
  case_close(&c);
  REQUIRE(value == 2);
  return 0;
}
