// A thread launches with an argument that another put over its own. Handing a kernel on between launches is fine.
// expect: marked
// mode: api
#include <pthread.h>

#include "marked.h"

static cl_kernel kernel;

static void set_first(cl_int first) { OK(clSetKernelArg(kernel, 1, sizeof first, &first)); }

static void* set_and_launch(void* first) {
  set_first(*(cl_int*)first);
  OK(launch(kernel, 16));
  return NULL;
}

static void run_in_thread(cl_int first) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, set_and_launch, &first) == 0);
  REQUIRE(pthread_join(thread, NULL) == 0);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  cl_mem out = new_buffer(0, 64);
  kernel = case_kernel(&c, kCountSource, "count", "");
  OK(clSetKernelArg(kernel, 0, sizeof out, &out));

  set_first(1);
  run_in_thread(1);
  OK(launch(kernel, 16)); /* The other thread set the same value. */

  set_first(2);
  run_in_thread(3);
  if (c.fixed) set_first(2);
  // <- kernel-thread-race: count argument 1
  OK(launch(kernel, 16));

  OK(clFinish(c.queue));
  RELEASE(kernel);
  RELEASE(out);
  return case_close(&c);
}
