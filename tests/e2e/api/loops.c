/* `loops SEED` runs loops of random calls, right and wrong, and now and then makes one call that is not in the loop.
 * What it calls depends on the seed alone. */
#include <clvet/clvet.h>
#include <pthread.h>

#include "case.h"

enum { kBuffers = 5, kQueues = 3, kItems = 64, kLoops = 12, kRounds = 24, kLongestLoop = 5 };
enum { kSetInts, kSetFloats, kScale, kCount, kGather, kGuarded, kTail, kKernels };

static const char* kNames[] = {"set_ints", "set_floats", "scale", "count", "gather", "guarded", "tail"};
static const char* kSource =
    "#define KERNEL(name, Out, In) kernel void name(global Out* out, global const In* in, uint n, float a)\n"
    "#define I get_global_id(0)\n"
    "KERNEL(set_ints, int, int) { out[I] = I + (int)a; }\n"
    "KERNEL(set_floats, float, int) { out[I] = a; }\n"
    "KERNEL(scale, float, float) { out[I + n - 64] = a * in[I]; }\n"
    "KERNEL(count, int, int) { out[I] += in[I] * 3; }\n"
    "constant uchar order[4] = {3, 1, 2, 0};\n"
    "KERNEL(gather, int, int) { out[I] = in[I + order[I % 4] / 3 * (n - 64)]; }\n"
    "KERNEL(guarded, int, int) { if (I < n + 32) out[I] = 1; }\n"
    "KERNEL(tail, int, int) { out[64 + I % 32] = 1; }\n";

typedef struct {
  cl_mem memory;
  void* svm;
  void* host;
  void* mapped;
} Buffer;

typedef struct {
  unsigned kind, kernel, queue, out, in, choice;
} Step;

static Case c;
static cl_command_queue queues[kQueues];
static cl_kernel kernels[kKernels];
static Buffer buffers[kBuffers];
static cl_event last_event;
static unsigned round_number;
static unsigned long long seed;
/* These are all made at the start, since it is chance whether a later one would get the address of a freed one. */
static void* spare_svm[kLoops];
static unsigned spare_svm_count;

static unsigned pick(unsigned count) {
  seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
  return (unsigned)(seed >> 33) % count;
}

static void finish_all(void) {
  for (int i = 0; i < kQueues; i++) clFinish(queues[i]);
}

static void* fill_numbers(void* to, int as_floats) {
  for (int i = 0; i < 2 * kItems; i++) {
    if (as_floats) ((float*)to)[i] = 1.5f + (float)i;
    if (!as_floats) ((int*)to)[i] = 1 + i;
  }
  return to;
}

static void unmap(Buffer* buffer, cl_command_queue queue) {
  if (buffer->mapped) clEnqueueUnmapMemObject(queue, buffer->memory, buffer->mapped, 0, NULL, NULL);
  buffer->mapped = NULL;
}

static void release(Buffer* buffer) {
  unmap(buffer, queues[0]);
  finish_all();
  if (buffer->memory) clReleaseMemObject(buffer->memory);
  if (buffer->svm) clSVMFree(c.context, buffer->svm);
  free(buffer->host);
  memset(buffer, 0, sizeof *buffer);
}

static void renew(Buffer* buffer, unsigned choice) {
  static int numbers[2 * kItems];
  const size_t size = sizeof numbers;
  release(buffer);
  if (choice == 0 && spare_svm_count > 0) {
    buffer->svm = spare_svm[--spare_svm_count];
  } else if (choice == 1) {
    buffer->host = fill_numbers(malloc(size), 0);
    buffer->memory = case_buffer(&c, CL_MEM_USE_HOST_PTR, size, buffer->host);
  } else if (choice == 2) {
    buffer->memory = case_buffer(&c, CL_MEM_READ_WRITE, size, NULL);
  } else {
    const cl_mem_flags access = choice == 3 ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
    buffer->memory = case_buffer(&c, access | CL_MEM_COPY_HOST_PTR, choice == 4 ? size / 2 : size,
                                 fill_numbers(numbers, choice == 5));
  }
}

static void set_buffer(cl_kernel kernel, cl_uint index, const Buffer* buffer) {
  if (buffer->svm) clSetKernelArgSVMPointer(kernel, index, buffer->svm);
  if (!buffer->svm) clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer->memory);
}

static void set_arguments(const Step* step) {
  const cl_kernel kernel = kernels[step->kernel];
  const int swaps = step->choice % 3 == 0 && round_number % 2 == 1;
  const cl_uint n = step->choice == 1 && round_number % 8 == 7 ? 160 : 64;
  /* Every so often the float gets the bits of an integer. */
  const union {
    float real;
    int whole;
  } good = {.real = (float)round_number}, bad = {.whole = 7};
  set_buffer(kernel, 0, &buffers[swaps ? step->in : step->out]);
  set_buffer(kernel, 1, &buffers[swaps ? step->out : step->in]);
  clSetKernelArg(kernel, 2, sizeof n, &n);
  clSetKernelArg(kernel, 3, sizeof good, step->choice == 2 && round_number % 8 == 5 ? &bad : &good);
}

static void launch(const Step* step) {
  const size_t global = step->choice == 4 && round_number % 8 == 6 ? 3 * kItems : kItems, local = 16;
  const int has_events = step->choice >= 6;
  const cl_uint waits = has_events && last_event && round_number % 8 != 4;
  cl_event event = NULL;
  clEnqueueNDRangeKernel(queues[step->queue], kernels[step->kernel], 1, NULL, &global, &local, waits,
                         waits ? &last_event : NULL, has_events ? &event : NULL);
  if (!event) return;
  if (last_event) clReleaseEvent(last_event);
  last_event = event;
  if (step->choice == 6) clFlush(queues[step->queue]);
}

static void* set_arguments_on_thread(void* step) {
  set_arguments(step);
  return NULL;
}

/* The memory of the transfer is gone when this returns, though the device has long read it. */
static __attribute__((noinline)) void upload_from_stack(cl_command_queue queue, cl_mem memory) {
  int numbers[2 * kItems];
  clEnqueueWriteBuffer(queue, memory, CL_FALSE, 0, 64, fill_numbers(numbers, 0), 0, NULL, NULL);
}

static void use_buffers(const Step* step) {
  static int numbers[2 * kItems];
  const cl_command_queue queue = queues[step->queue];
  Buffer* out = &buffers[step->out];
  const Buffer* in = &buffers[step->in];
  if (!out->memory) return;
  if (step->choice <= 1) {
    clEnqueueWriteBuffer(queue, out->memory, CL_TRUE, 0, 256, fill_numbers(numbers, step->choice), 0, NULL, NULL);
  } else if (step->choice == 2) {
    clEnqueueReadBuffer(queue, out->memory, CL_TRUE, 0, 256, numbers, 0, NULL, NULL);
  } else if (step->choice == 3 && in->memory && in != out) {
    clEnqueueCopyBuffer(queue, in->memory, out->memory, 0, 0, 256, 0, NULL, NULL);
  } else if (step->choice == 4) {
    upload_from_stack(queue, out->memory);
  } else if (out->mapped) {
    unmap(out, queue);
  } else {
    const cl_map_flags flags = step->choice == 5 ? CL_MAP_READ : CL_MAP_WRITE;
    /* At an odd offset clvet does not look at the contents, which the races of these loops leave to chance. */
    out->mapped = clEnqueueMapBuffer(queue, out->memory, CL_TRUE, flags, 1, 255, 0, NULL, NULL, NULL);
  }
}

static void run_step(Step* step) {
  pthread_t thread;
  if (step->kind < 6) {
    set_arguments(step);
    launch(step);
  } else if (step->kind == 6) {
    launch(step);
  } else if (step->kind == 7) {
    clFinish(queues[step->queue]);
  } else if (step->kind < 12) {
    use_buffers(step);
  } else if (step->kind == 12) {
    const Buffer* limited = &buffers[step->out];
    clvet_limit(limited->svm ? limited->svm : (void*)limited->memory, 0, step->choice < 4 ? 128 : SIZE_MAX);
  } else if (step->kind < 15) {
    renew(&buffers[step->out], step->choice);
  } else {
    set_arguments(step);
    step->in = (step->in + 1) % kBuffers;
    REQUIRE(pthread_create(&thread, NULL, set_arguments_on_thread, step) == 0 && pthread_join(thread, NULL) == 0);
    launch(step);
  }
}

static Step pick_step(unsigned kinds) {
  Step step = {.kind = pick(kinds)};
  step.kernel = pick(kKernels);
  step.queue = pick(2) ? 0 : pick(kQueues);
  step.out = pick(kBuffers);
  step.in = pick(kBuffers);
  step.choice = pick(8);
  return step;
}

static void run_loop(void) {
  Step loop[kLongestLoop];
  const unsigned length = 1 + pick(kLongestLoop);
  for (unsigned i = 0; i < length; i++) loop[i] = pick_step(10);
  for (round_number = 0; round_number < kRounds; round_number++) {
    for (unsigned i = 0; i < length; i++) run_step(&loop[i]);
    if (pick(4) != 0) continue;
    /* It is most telling when it concerns what the loop uses. */
    Step other = pick_step(16);
    const Step* model = &loop[pick(length)];
    other.out = pick(2) ? model->out : model->in;
    if (pick(2)) other.kernel = model->kernel;
    run_step(&other);
  }
  for (int i = 0; i < kBuffers; i++) renew(&buffers[i], pick(12));
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  seed = strtoull(argv[1], NULL, 10);
  cl_device_svm_capabilities svm = 0;
  clGetDeviceInfo(c.device, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, NULL);
  while (svm != 0 && spare_svm_count < kLoops) spare_svm[spare_svm_count++] = clSVMAlloc(c.context, 0, 8 * kItems, 0);
  queues[0] = c.queue;
  queues[1] = clCreateCommandQueue(c.context, c.device, 0, NULL);
  queues[2] = clCreateCommandQueue(c.context, c.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  if (!queues[2]) queues[2] = clCreateCommandQueue(c.context, c.device, 0, NULL);

  cl_program program = clCreateProgramWithSource(c.context, 1, &kSource, NULL, NULL);
  OK(clBuildProgram(program, 1, &c.device, svm != 0 ? "-cl-std=CL3.0" : "", NULL, NULL));
  for (int i = 0; i < kKernels; i++) kernels[i] = clCreateKernel(program, kNames[i], NULL);
  for (int i = 0; i < kBuffers; i++) renew(&buffers[i], pick(12));
  for (int i = 0; i < kLoops; i++) run_loop();

  for (int i = 0; i < kBuffers; i++) release(&buffers[i]);
  for (int i = 0; i < kKernels; i++) clReleaseKernel(kernels[i]);
  while (spare_svm_count > 0) clSVMFree(c.context, spare_svm[--spare_svm_count]);
  if (last_event) clReleaseEvent(last_event);
  clReleaseProgram(program);
  clReleaseCommandQueue(queues[1]);
  clReleaseCommandQueue(queues[2]);
  return case_close(&c);
}
