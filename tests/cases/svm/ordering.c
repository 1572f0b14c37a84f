// SVM is freed, or used on a second queue, while a command or a buffer still needs it.
// expect: marked
// mode: api
#include "marked.h"

static char data[256];
static cl_command_queue second;

static char* allocate(void) { return clSVMAlloc(c.context, CL_MEM_READ_WRITE, 256, 0); }

static cl_int clear(cl_command_queue queue, void* pointer, size_t size, cl_event after, cl_event* event) {
  return clEnqueueSVMMemFill(queue, pointer, data, 1, size, after != NULL, after ? &after : NULL, event);
}

/* Only reads, so that a wrong free cannot damage the heap. */
static cl_int download(void* pointer, cl_event* event) {
  return clEnqueueSVMMemcpy(c.queue, CL_FALSE, data, pointer, 256, 0, NULL, event);
}

static void frees(void) {
  void* shared = allocate();
  OK(download(shared, NULL));
  OK(PICK(clFinish(c.queue), clFlush(c.queue)));
  // <- svm-free-in-use: clEnqueueSVMMemcpy
  clSVMFree(c.context, shared);
  OK(clFinish(c.queue));

  shared = allocate();
  cl_event read;
  OK(download(shared, &read));
  OK(clFlush(c.queue));
  // <- svm-free-in-use: wait list
  OK(clEnqueueSVMFree(second, 1, &shared, NULL, NULL, PICK(1, 0), PICK(&read, NULL), NULL));
  OK(clFinish(second));
  OK(clFinish(c.queue));
  RELEASE(read);

  shared = allocate();
  cl_mem view = case_buffer(&c, CL_MEM_USE_HOST_PTR, 256, shared);
  if (c.fixed) RELEASE(view);
  // <- svm-free-in-use: buffer alive
  clSVMFree(c.context, shared);
  if (!c.fixed) RELEASE(view);
}

static void free_behind_a_user_event(void) {
  void* shared = allocate();
  cl_event gate = new_user_event();
  OK(clEnqueueSVMFree(second, 1, &shared, NULL, NULL, 1, &gate, NULL));
  OK(clear(c.queue, shared, 256, NULL, NULL));
  OK(clFinish(c.queue));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clFinish(second));
  RELEASE(gate);
}

static void hazards(void) {
  char* shared = allocate();
  OK(clear(c.queue, shared, 128, NULL, NULL));
  // <- queue-hazard: SVM 127 128
  OK(clear(second, shared + PICK(128, 127), 64, NULL, NULL));
  OK(clFinish(second));
  OK(clFinish(c.queue));

  OK(clEnqueueSVMMap(c.queue, CL_TRUE, CL_MAP_WRITE, shared, 128, 0, NULL, NULL));
  // <- used-while-mapped: clEnqueueSVMUnmap
  OK(clear(c.queue, shared + PICK(128, 127), 64, NULL, NULL));
  cl_kernel kernel = case_kernel(&c, kCountSource, "count", "");
  const cl_int first = 0;
  OK(clSetKernelArgSVMPointer(kernel, 0, shared + 128));
  OK(clSetKernelArg(kernel, 1, sizeof first, &first));
  OK(launch(kernel, 16)); /* It keeps to the half that is not mapped. */
  OK(clEnqueueSVMUnmap(c.queue, shared, 0, NULL, NULL));

  OK(clEnqueueSVMMap(c.queue, CL_TRUE, CL_MAP_WRITE, shared, PICK(128, 256), 0, NULL, NULL));
  // <- used-while-mapped: count
  OK(launch(kernel, 16));
  RELEASE(kernel);
  OK(clEnqueueSVMUnmap(c.queue, shared, 0, NULL, NULL));
  void* list[1] = {shared};
  OK(clEnqueueSVMFree(c.queue, 1, list, NULL, NULL, 0, NULL, NULL));
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  SKIP_UNLESS(device_number(CL_DEVICE_SVM_CAPABILITIES));
  second = new_queue(0);
  frees();
  free_behind_a_user_event();
  hazards();
  RELEASE(second);
  return case_close(&c);
}
