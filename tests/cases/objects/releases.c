// Objects of every type are used after the application's last release. One more retain repairs each.
// expect: marked
// mode: api
// not-on: Intel, which takes a handle for dead at the last release
#include "marked.h"

static char data[64];

/* The last release in the wrong variant. */
#define RELEASE_EARLY(object) \
  if (!c.fixed) RELEASE(object)
#define RELEASE_LATE(object) \
  if (c.fixed) RELEASE(object)

static void contexts_and_queues(void) {
  cl_context context = new_context();
  cl_command_queue queue = clCreateCommandQueue(context, c.device, 0, NULL);
  RELEASE_EARLY(context);
  // <- use-after-release: context #2 hold
  MAKE(clCreateBuffer(context, 0, 64, NULL, NULL));
  RELEASE_LATE(context);

  OK(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL));
  MAKE(clCreateBuffer(context, 0, 64, NULL, NULL)); /* What a query returns is good while the queue holds it. */
  if (c.fixed) OK(clRetainContext(context));
  // <- use-after-release: clReleaseContext retain
  TRY(clReleaseContext(context));
  RELEASE_EARLY(queue);
  // <- use-after-release: clFinish queue #2
  TRY(clFinish(queue));
  RELEASE_LATE(queue);
}

static void memory_and_events(void) {
  cl_mem whole = new_buffer(0, 64), part = new_sub_buffer(whole, 0, 32);
  cl_event filled;
  RELEASE_EARLY(whole);
  OK(fill(c.queue, part, 0, 32, NULL, &filled));
  // <- use-after-release: clEnqueueReadBuffer clReleaseMemObject clCreateBuffer
  TRY(clEnqueueReadBuffer(c.queue, whole, CL_TRUE, 0, 64, data, 0, NULL, NULL));
  RELEASE_LATE(whole);
  OK(clFinish(c.queue));
  RELEASE_EARLY(filled);
  // <- use-after-release: event_wait_list
  TRY(fill(c.queue, part, 0, 32, filled, NULL));
  RELEASE_LATE(filled);
  RELEASE_EARLY(part);
  // <- use-after-release: clRetainMemObject sub-buffer
  TRY(clRetainMemObject(part));
  RELEASE_LATE(part);
  RELEASE_LATE(part);
}

static void programs_and_kernels(void) {
  cl_program program = built_program(kCountSource, "");
  cl_kernel all[2], kernel = new_kernel(program, "count");
  OK(clCreateKernelsInProgram(program, 2, all, NULL));
  cl_kernel clone = clCloneKernel(kernel, &status);
  OK(status);
  RELEASE_EARLY(program);
  // <- use-after-release: program #1
  MAKE(clCreateKernel(program, "idle", NULL));
  RELEASE_LATE(program);

  RELEASE(all[0]);
  // <- use-after-release: clCreateKernelsInProgram
  TRY(clReleaseKernel(all[PICK(1, 0)]));
  RELEASE_EARLY(all[1]);
  const cl_int first = 1;
  RELEASE_EARLY(clone);
  // <- use-after-release: clCloneKernel
  TRY(clSetKernelArg(clone, 1, sizeof first, &first));
  RELEASE_LATE(clone);

  cl_mem out = new_buffer(0, 64);
  OK(clSetKernelArg(kernel, 0, sizeof out, &out));
  OK(clSetKernelArg(kernel, 1, sizeof first, &first));
  RELEASE_EARLY(out);
  // <- use-after-release: count launched clSetKernelArg
  TRY(launch(kernel, 16));
  // <- use-after-release: count argument 0
  TRY(clSetKernelArg(kernel, 0, sizeof out, &out));
  RELEASE_LATE(out);
  RELEASE(kernel);
}

static void samplers_and_images(void) {
  cl_sampler sampler = clCreateSampler(c.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, NULL);
  RELEASE_EARLY(sampler);
  // <- use-after-release: sampler #1
  TRY(clReleaseSampler(sampler));
  cl_mem buffer = new_buffer(0, 64);
  const cl_image_desc view = {CL_MEM_OBJECT_IMAGE1D_BUFFER, 16, .buffer = buffer};
  RELEASE_EARLY(buffer);
  // <- use-after-release: clCreateImage buffer
  MAKE(clCreateImage(c.context, 0, &kRgba8, &view, NULL, NULL));
  RELEASE_LATE(buffer);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  SKIP_UNLESS(device_number(CL_DEVICE_IMAGE_SUPPORT));
  contexts_and_queues();
  memory_and_events();
  programs_and_kernels();
  samplers_and_images();
  return case_close(&c);
}
