// Objects of every type, obtained in every way, are leaked again and again.
// expect: marked
// mode: api
#include "marked.h"

static cl_program kept_until_exit;

static void release_at_exit(void) { RELEASE(kept_until_exit); }

static void one_step(void) {
  // <- object-leak: contexts clReleaseContext
  cl_context context = new_context();
  // <- object-leak: queues
  cl_command_queue queue = new_queue(0);
  cl_mem whole = new_buffer(0, 64);
  // <- object-leak: sub-buffers 96
  cl_mem part = new_sub_buffer(whole, 0, 32);
  RELEASE(whole);
  // <- object-leak: buffers retained
  cl_mem shared = new_buffer(0, 64);
  OK(clRetainMemObject(shared));
  // <- object-leak: clCreateUserEvent
  cl_event gate = new_user_event();
  OK(clSetUserEventStatus(gate, CL_COMPLETE));

  cl_event filled;
  for (int round = 0; round < 5; round++) {
    // <- object-leak: 15 events clEnqueueFillBuffer NULL
    OK(fill(c.queue, part, 0, 32, NULL, &filled));
    if (c.fixed) RELEASE(filled);
  }
  OK(clFinish(c.queue));

  cl_kernel all[2];
  // <- object-leak: 3 kernels clCreateKernelsInProgram
  OK(clCreateKernelsInProgram(kept_until_exit, 2, all, NULL));
  // <- object-leak: clCloneKernel
  cl_kernel clone = clCloneKernel(all[0], NULL);
  RELEASE(all[0]);

  if (c.fixed) {
    RELEASE(clone);
    RELEASE(all[1]);
    RELEASE(gate);
    RELEASE(shared);
    RELEASE(shared);
    RELEASE(part);
    RELEASE(queue);
    RELEASE(context);
  }
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  kept_until_exit = built_program(kCountSource, "");
  atexit(release_at_exit);
  for (int step = 0; step < 3; step++) one_step();
  return case_close(&c);
}
