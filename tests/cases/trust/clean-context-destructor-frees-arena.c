// The context's destructor callback frees the host memory of its uploads, when no command can be left.
// expect: none
// mode: api
#include <semaphore.h>
#include "case.h"

static sem_t freed;

static void CL_CALLBACK free_arena(cl_context context, void *arena) {
  free(arena);
  sem_post(&freed);
}

int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  sem_init(&freed, 0, 0);
  void *arena = calloc(1, 4096);
  OK(clSetContextDestructorCallback(c.context, free_arena, arena));
  cl_mem buffer = case_buffer(&c, CL_MEM_READ_WRITE, 4096, NULL);
  OK(clEnqueueWriteBuffer(c.queue, buffer, CL_FALSE, 0, 4096, arena, 0, NULL, NULL));
  OK(clReleaseMemObject(buffer));
  OK(clReleaseCommandQueue(c.queue));
  OK(clReleaseContext(c.context));
  sem_wait(&freed);
  return 0;
}
