/* Threads make the process's first calls at the same moment, and then the same mistake. */
#include <pthread.h>

#include "counted.h"

enum { THREADS = 16 };

static pthread_barrier_t start;

static void* race(void* unused) {
  cl_uint platforms = 0;
  pthread_barrier_wait(&start);
  CL(GetPlatformIDs)(0, NULL, &platforms);
  REQUIRE(CL(RetainSampler)(NULL) == CL_INVALID_SAMPLER);
  return unused;
}

int main(void) {
  pthread_t threads[THREADS];
  pthread_barrier_init(&start, NULL, THREADS);
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, race, NULL);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  printf("%d\n", calls);
}
