// Prints the CPU time and the peak memory of a workload of COUNT steps. Both should grow in proportion to COUNT.
//
//   growth user-events|chained-queues|open-mappings|svm-allocations|one-line COUNT
#define _POSIX_C_SOURCE 200809L
#include <sys/resource.h>

#include "case.h"

enum { kTileSize = 64 };

static cl_kernel storing_kernel(const Case* c, cl_mem out) {
  cl_kernel kernel = case_kernel(c, "kernel void store(global int* out) { out[0] = 1; }", "store", "");
  OK(clSetKernelArg(kernel, 0, sizeof out, &out));
  return kernel;
}

/// Each launch waits for a user event of its own, and no event is set before the last launch is enqueued.
static void user_events(const Case* c, size_t count) {
  cl_event* gates = calloc(count, sizeof(cl_event));
  cl_mem out = case_buffer(c, CL_MEM_WRITE_ONLY, sizeof(cl_int), NULL);
  cl_kernel kernel = storing_kernel(c, out);
  for (size_t step = 0; step < count; step++) {
    gates[step] = clCreateUserEvent(c->context, NULL);
    OK(clEnqueueTask(c->queue, kernel, 1, &gates[step], NULL));
  }
  for (size_t step = 0; step < count; step++) OK(clSetUserEventStatus(gates[step], CL_COMPLETE));
  OK(clFinish(c->queue));
  for (size_t step = 0; step < count; step++) OK(clReleaseEvent(gates[step]));
  OK(clReleaseKernel(kernel));
  OK(clReleaseMemObject(out));
  free(gates);
}

/// Each launch has a queue of its own, and waits for the launch before it.
static void chained_queues(const Case* c, size_t count) {
  cl_command_queue* queues = calloc(count, sizeof(cl_command_queue));
  cl_event* done = calloc(count, sizeof(cl_event));
  cl_mem out = case_buffer(c, CL_MEM_WRITE_ONLY, sizeof(cl_int), NULL);
  cl_kernel kernel = storing_kernel(c, out);
  for (size_t step = 0; step < count; step++) {
    queues[step] = clCreateCommandQueue(c->context, c->device, 0, NULL);
    OK(clEnqueueTask(queues[step], kernel, step > 0, step > 0 ? &done[step - 1] : NULL, &done[step]));
    OK(clFlush(queues[step]));
  }
  OK(clWaitForEvents(1, &done[count - 1]));
  for (size_t step = 0; step < count; step++) {
    OK(clReleaseEvent(done[step]));
    OK(clReleaseCommandQueue(queues[step]));
  }
  OK(clReleaseKernel(kernel));
  OK(clReleaseMemObject(out));
  free(done);
  free(queues);
}

/// All tiles of one buffer are mapped for writing at once.
static void open_mappings(const Case* c, size_t count) {
  void** tiles = calloc(count, sizeof(void*));
  cl_mem buffer = case_buffer(c, CL_MEM_READ_WRITE, count * kTileSize, NULL);
  for (size_t step = 0; step < count; step++) {
    cl_int status;
    tiles[step] = clEnqueueMapBuffer(c->queue, buffer, CL_TRUE, CL_MAP_WRITE, step * kTileSize, kTileSize, 0, NULL,
                                     NULL, &status);
    OK(status);
    memset(tiles[step], 1, kTileSize);
  }
  for (size_t step = 0; step < count; step++) OK(clEnqueueUnmapMemObject(c->queue, buffer, tiles[step], 0, NULL, NULL));
  OK(clFinish(c->queue));
  OK(clReleaseMemObject(buffer));
  free(tiles);
}

/// A twin that follows a pointer from memory looks it up among all allocations, and one is added before each launch.
static void svm_allocations(const Case* c, size_t count) {
  const char* source = "kernel void follow(global ulong* address) { *(global int*)*address = 1; }";
  cl_kernel kernel = case_kernel(c, source, "follow", "");
  void** blocks = calloc(count, sizeof(void*));
  cl_mem address = case_buffer(c, CL_MEM_READ_ONLY, sizeof(cl_ulong), NULL);
  OK(clSetKernelArg(kernel, 0, sizeof address, &address));
  const size_t one = 1;
  for (size_t index = 0; index < count; index++) {
    blocks[index] = clSVMAlloc(c->context, CL_MEM_READ_WRITE, kTileSize, 0);
    REQUIRE(blocks[index]);
    OK(clEnqueueWriteBuffer(c->queue, address, CL_TRUE, 0, sizeof(void*), &blocks[index], 0, NULL, NULL));
    OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void*), &blocks[index]));
    OK(clEnqueueNDRangeKernel(c->queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
  }
  OK(clFinish(c->queue));
  for (size_t index = 0; index < count; index++) clSVMFree(c->context, blocks[index]);
  free(blocks);
  OK(clReleaseMemObject(address));
  OK(clReleaseKernel(kernel));
}

/// The kernel has all its statements on one line, as a macro that turns source into a string leaves them.
static void one_line(const Case* c, size_t count) {
  char* source = malloc(32 * (count + 2));
  char* end = source + sprintf(source, "kernel void store(global int* out) {");
  for (size_t index = 0; index < count; index++) end += sprintf(end, " out[%zu] = 1;", index % kTileSize);
  sprintf(end, " }");
  OK(clReleaseKernel(case_kernel(c, source, "store", "")));
  free(source);
}

static const struct {
  const char* name;
  void (*run)(const Case*, size_t);
} kWorkloads[] = {{"user-events", user_events},
                  {"chained-queues", chained_queues},
                  {"open-mappings", open_mappings},
                  {"svm-allocations", svm_allocations},
                  {"one-line", one_line}};

static double seconds_of(struct timeval time) { return (double)time.tv_sec + 1e-6 * (double)time.tv_usec; }

int main(int argc, char** argv) {
  const long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
  for (size_t index = 0; count > 0 && index < sizeof kWorkloads / sizeof *kWorkloads; index++) {
    if (strcmp(argv[1], kWorkloads[index].name) != 0) continue;
    Case c = case_open(1, argv);
    kWorkloads[index].run(&c, (size_t)count);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%s %ld: %.2f CPU seconds, %ld MiB\n", argv[1], count,
           seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime), usage.ru_maxrss / 1024);
    return case_close(&c);
  }
  fprintf(stderr, "usage: growth user-events|chained-queues|open-mappings|svm-allocations|one-line COUNT\n");
  return 2;
}
