// In a context of two devices, a program is used on the device that it was not built for.
// expect: marked
// mode: api
#include "marked.h"

int main(int argc, char** argv) {
  setenv("POCL_DEVICES", "pthread pthread", 1);
  c = case_open(argc, argv);
  cl_device_id devices[2];
  cl_uint count = 0;
  OK(clGetDeviceIDs(c.platform, CL_DEVICE_TYPE_ALL, 2, devices, &count));
  SKIP_UNLESS(count >= 2);
  // <- context-mismatch: device #2 context #1
  MAKE(clCreateCommandQueue(c.context, devices[PICK(0, 1)], 0, NULL));

  cl_context both = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(both, devices[1], 0, NULL);
  const char* source = kCountSource;
  cl_program program = clCreateProgramWithSource(both, 1, &source, NULL, NULL);
  OK(clBuildProgram(program, PICK(2, 1), devices, "", NULL, NULL));
  /* The wrong launch lacks its arguments too, which keeps it from a driver that would abort. */
  cl_kernel kernel = new_kernel(program, PICK("idle", "count"));
  // <- invalid-argument: count device #2 clBuildProgram
  TRY(clEnqueueTask(queue, kernel, 0, NULL, NULL));  // <- kernel-arg-unset

  OK(clFinish(queue));
  RELEASE(kernel);
  RELEASE(program);
  RELEASE(queue);
  RELEASE(both);
  return case_close(&c);
}
