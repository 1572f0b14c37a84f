/* Forks again and again while another thread is inside clvet. Every second child makes a call, which is a mistake. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "counted.h"

enum { CHILDREN = 12 };

static atomic_bool done;

static void* keep_calling(void* context) {
  while (!done) {
    OK(CL(RetainContext)(context));
    OK(CL(ReleaseContext)(context));
  }
  return NULL;
}

int main(void) {
  Case c = counted_open();
  pthread_t busy;
  pthread_create(&busy, NULL, keep_calling, c.context);
  for (int child = 0; child < CHILDREN; child++) {
    if (fork() == 0) exit(child % 2 && clRetainSampler(NULL) != CL_INVALID_SAMPLER);
    int status;
    REQUIRE(wait(&status) > 0 && status == 0);
  }
  REQUIRE(wait(NULL) < 0); /* clvet's own children do not show */
  done = 1;
  pthread_join(busy, NULL);
  return counted_close(&c);
}
