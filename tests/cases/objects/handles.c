// Handles that are NULL, garbage or of another type. None of them may reach the driver.
// expect: marked
// mode: api
#include "marked.h"

static char data[64];

static void from_failed_calls(void) {
  cl_device_id device = NULL;
  clGetDeviceIDs(c.platform, PICK(CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_ACCELERATOR), 1, &device, NULL);
  // <- invalid-handle: NULL clGetDeviceIDs CL_DEVICE_NOT_FOUND
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  // <- invalid-handle: NULL clCreateContext
  MAKE(clCreateCommandQueue(context, c.device, 0, NULL));
  TRY(clReleaseContext(context)); /* Releasing NULL is only a note. */

  // <- invalid-argument: size
  cl_mem buffer = clCreateBuffer(c.context, 0, PICK(64, 0), NULL, NULL);
  cl_event filled = NULL;
  // <- invalid-handle: NULL clCreateBuffer CL_INVALID_BUFFER_SIZE
  TRY(fill(c.queue, buffer, 0, 64, NULL, &filled));
  // <- invalid-handle: NULL clEnqueueFillBuffer
  TRY(clWaitForEvents(1, &filled));
  TRY(clReleaseEvent(filled));
  TRY(clReleaseMemObject(buffer));
}

static void garbage(cl_mem buffer) {
  // <- invalid-handle: buffer address
  TRY(clEnqueueReadBuffer(c.queue, PICK(buffer, (cl_mem)&buffer), CL_TRUE, 0, 64, data, 0, NULL, NULL));
  // <- invalid-handle: buffer CL_INVALID_MEM_OBJECT
  TRY(clEnqueueWriteBuffer(c.queue, PICK(buffer, (cl_mem)data), CL_TRUE, 0, 64, data, 0, NULL, NULL));
  // <- invalid-handle: command_queue 0xdeadbeef
  TRY(clFinish(PICK(c.queue, (cl_command_queue)0xdeadbeef)));
  // <- invalid-handle: context #1 queue
  TRY(clFlush(PICK(c.queue, (cl_command_queue)c.context)));
  // <- invalid-handle: buffer event
  if (!c.fixed) clReleaseEvent((cl_event)buffer);

  cl_event events[2] = {NULL, (cl_event)0x1234};
  OK(fill(c.queue, buffer, 0, 64, NULL, &events[0]));
  // <- invalid-handle: event_wait_list count 2
  TRY(clEnqueueMarkerWithWaitList(c.queue, PICK(1, 2), events, NULL));
  // <- invalid-handle: event_list itself
  TRY(clWaitForEvents(1, PICK(events, (cl_event*)events[0])));
  RELEASE(events[0]);

  cl_kernel kernel = case_kernel(&c, kCountSource, "count", "");
  // <- invalid-handle: count address
  TRY(clSetKernelArg(kernel, 0, sizeof buffer, PICK((void*)&buffer, (void*)buffer)));
  OK(clSetKernelArg(kernel, 0, sizeof buffer, NULL));
  RELEASE(kernel);
  kernel = case_kernel(&c, "__kernel void count(__global int *out) {}", "count", "-cl-kernel-arg-info");
  char* host = data;
  // <- invalid-handle: count argument 0
  TRY(clSetKernelArg(kernel, 0, sizeof buffer, PICK((void*)&buffer, (void*)&host)));
  RELEASE(kernel);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  cl_mem buffer = new_buffer(0, 64);
  garbage(buffer);
  from_failed_calls();
  OK(clFinish(c.queue));
  RELEASE(buffer);
  return case_close(&c);
}
