// A native kernel gets its own copy of the arguments, with a buffer's bytes in place of its handle, and frees the source
// of the upload before it.
// expect: none
// mode: api
#include "marked.h"

typedef struct {
  char tag;
  void *data;
  int *source;
  int *sum;
} Arguments;

static void CL_CALLBACK add_up(void *given) {
  const Arguments *arguments = given;
  REQUIRE(arguments->tag == 'x');
  *arguments->sum = ((int *)arguments->data)[0] + ((int *)arguments->data)[1];
  free(arguments->source);
}

static void CL_CALLBACK take_nothing(void *given) { REQUIRE(given == NULL); }

int main(int argc, char **argv) {
  c = case_open(argc, argv);
  SKIP_UNLESS(device_number(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL);
  int sum = 0;
  int *source = malloc(2 * sizeof(int));
  source[0] = 3;
  source[1] = 4;
  cl_mem buffer = new_buffer(0, 2 * sizeof(int));
  OK(clEnqueueWriteBuffer(c.queue, buffer, CL_FALSE, 0, 2 * sizeof(int), source, 0, NULL, NULL));
  Arguments arguments = {'x', buffer, source, &sum};
  const void *place = &arguments.data;
  OK(clEnqueueNativeKernel(c.queue, add_up, &arguments, sizeof arguments, 1, &buffer, &place, 0, NULL, NULL));
  arguments.tag = 'y';
  OK(clEnqueueNativeKernel(c.queue, take_nothing, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
  OK(clFinish(c.queue));
  REQUIRE(sum == 7);
  RELEASE(buffer);
  return case_close(&c);
}
