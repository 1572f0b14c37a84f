/* Each kind of callback calls back in, and makes one mistake there. */
#include <semaphore.h>

#include "counted.h"

static sem_t called;

static void call_back_in(void) {
  REQUIRE(CL(RetainSampler)(NULL) == CL_INVALID_SAMPLER);
  sem_post(&called);
}

static void on_event(cl_event event, cl_int status, void* data) { call_back_in(); }
static void on_user_event(cl_event event, cl_int status, void* data) { call_back_in(); }
static void on_build(cl_program program, void* data) { call_back_in(); }
static void on_destruction(cl_mem buffer, void* data) { call_back_in(); }
static void on_native_kernel(void* data) { call_back_in(); }

int main(void) {
  const char* source = "kernel void last(global int *data) { data[0] = data[data[0]]; }";
  Case c = counted_open();
  sem_init(&called, 0, 0);

  cl_event marker, gate = CL(CreateUserEvent)(c.context, NULL);
  OK(CL(EnqueueMarkerWithWaitList)(c.queue, 1, &gate, &marker));
  OK(CL(SetEventCallback)(gate, CL_COMPLETE, on_user_event, NULL));
  OK(CL(SetEventCallback)(marker, CL_COMPLETE, on_event, NULL));
  OK(CL(SetUserEventStatus)(gate, CL_COMPLETE));
  OK(CL(EnqueueNativeKernel)(c.queue, on_native_kernel, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
  OK(CL(Finish)(c.queue));

  cl_program program = CL(CreateProgramWithSource)(c.context, 1, &source, NULL, NULL);
  OK(CL(BuildProgram)(program, 0, NULL, "", on_build, NULL));

  cl_mem buffer = CL(CreateBuffer)(c.context, CL_MEM_READ_WRITE, 4, NULL, NULL);
  OK(CL(SetMemObjectDestructorCallback)(buffer, on_destruction, NULL));
  OK(CL(ReleaseMemObject)(buffer));

  for (int callback = 0; callback < 5; callback++) sem_wait(&called);
  OK(CL(ReleaseProgram)(program));
  OK(CL(ReleaseEvent)(gate));
  OK(CL(ReleaseEvent)(marker));
  return counted_close(&c);
}
