// Prints the process's peak memory after COUNT steps. Run it bare and under clvet, and subtract.
//
//   footprint buffers|launches|events|unwaited|unproven COUNT
#define _POSIX_C_SOURCE 200809L
#include <sched.h>
#include <stdbool.h>
#include <sys/resource.h>

#include "case.h"

enum { kBatch = 256 };

static const char* const kSource =
    "kernel void count(global uint* total, uint step) { total[0] = step; }\n"
    "kernel void gather(global uint* total, uint step) { total[total[1]] = step; }\n";

/// Keeps the driver's backlog short by looking at the device's progress in a way that clvet cannot see.
static void spin_until(const volatile cl_uint* total, cl_uint step) {
  while (*total != step) sched_yield();
}

static void launch_many(const Case* c, const char* kind, cl_uint count) {
  static _Alignas(4096) cl_uint total[1024];
  const bool unproven = strcmp(kind, "unproven") == 0;
  const bool waits = !unproven && strcmp(kind, "unwaited") != 0;
  const size_t items = 1;
  cl_kernel kernel = case_kernel(c, kSource, unproven ? "gather" : "count", "");
  cl_mem buffer = case_buffer(c, CL_MEM_USE_HOST_PTR, sizeof total, total);
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  for (cl_uint step = 1; step <= count; step++) {
    cl_event kept;
    OK(clSetKernelArg(kernel, 1, sizeof step, &step));
    OK(clEnqueueNDRangeKernel(c->queue, kernel, 1, NULL, &items, &items, 0, NULL,
                              strcmp(kind, "events") == 0 ? &kept : NULL));
    if (step % kBatch != 0) continue;
    if (waits) {
      OK(clFinish(c->queue));
    } else {
      OK(clFlush(c->queue));
      spin_until(total, step);
    }
  }
  OK(clFinish(c->queue));
  OK(clReleaseMemObject(buffer));
  OK(clReleaseKernel(kernel));
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fputs("usage: footprint buffers|launches|events|unwaited|unproven COUNT\n", stderr);
    return 2;
  }
  const cl_uint count = (cl_uint)strtoul(argv[2], NULL, 10);
  Case c = case_open(1, argv);
  if (strcmp(argv[1], "buffers") == 0) {
    for (cl_uint made = 0; made < count; made++) case_buffer(&c, CL_MEM_READ_WRITE, 64, NULL);
  } else {
    launch_many(&c, argv[1], count);
  }
  struct rusage usage;
  REQUIRE(getrusage(RUSAGE_SELF, &usage) == 0);
  printf("%s %u: %ld KiB\n", argv[1], count, usage.ru_maxrss);
  return case_close(&c);
}
