// The host waits for a user event that a native kernel sets once its slow input has come.
// expect: none
// mode: api
// needs: native-kernels
#include <unistd.h>
#include "case.h"

static void CL_CALLBACK wait_for_input(void *data) {
  sleep(4);
  OK(clSetUserEventStatus(*(cl_event *)data, CL_COMPLETE));
}

int main(int argc, char **argv) {
  Case c = case_open(argc, argv);
  cl_int status;
  cl_event arrived = clCreateUserEvent(c.context, &status);
  OK(status);
  OK(clEnqueueNativeKernel(c.queue, wait_for_input, &arrived, sizeof arrived, 0, NULL, NULL, 0, NULL, NULL));
  OK(clFlush(c.queue));
  OK(clWaitForEvents(1, &arrived));
  OK(clFinish(c.queue));
  OK(clReleaseEvent(arrived));
  return case_close(&c);
}
