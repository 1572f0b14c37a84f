/* Runs generated kernels as plain C, with a coroutine for each work-item. No OpenCL driver has a part in the result.
 * The macro PROGRAM names their file, and KERNELS is a list such as KERNEL(k1) KERNEL(k2). */
#include <stdlib.h>
#include <ucontext.h>

#include "launch.h"

typedef uint32_t uint;
typedef uint8_t uchar;
typedef struct {
  uint x, y;
} uint2;
typedef void Kernel(uint*, uchar*, uint*, const uint*, const uint*, uint, uint);

enum { kStackSize = 1 << 16, kReturned = -1 };

static ucontext_t scheduler, work_items[kGroupSize];
static int waits_at[kGroupSize]; /* the line of a barrier, or kReturned */
static uint current_group, current_lane;
static Kernel* current_kernel;
static Arguments arguments;

static void wait_at(int line) {
  waits_at[current_lane] = line;
  swapcontext(&work_items[current_lane], &scheduler);
}

#define __kernel
#define __global
#define __local
#define LOCAL_ARRAY static
#define get_global_id(dimension) (current_group * kGroupSize + current_lane)
#define get_local_id(dimension) current_lane
#define get_group_id(dimension) current_group
#define barrier(flags) wait_at(__LINE__)
#define atomic_add(place, value) (*(place) += (value))
#define vload2(offset, from) ((uint2){(from)[2 * (offset)], (from)[2 * (offset) + 1]})
#ifdef PROGRAM
#include PROGRAM
#else
#define KERNELS  // The linter reads this file without a program.
#endif

static void run_work_item(void) {
  current_kernel(arguments.out, arguments.flags, arguments.totals, arguments.in, arguments.slots, kItems, kSmallNumber);
  wait_at(kReturned);
}

static void run_group(const char* name) {
  static char stacks[kGroupSize][kStackSize];
  for (int lane = 0; lane < kGroupSize; lane++) {
    getcontext(&work_items[lane]);
    work_items[lane].uc_stack = (stack_t){.ss_sp = stacks[lane], .ss_size = kStackSize};
    makecontext(&work_items[lane], run_work_item, 0);
  }
  do {
    for (current_lane = 0; current_lane < kGroupSize; current_lane++) {
      swapcontext(&scheduler, &work_items[current_lane]);
      if (waits_at[current_lane] == waits_at[0]) continue;
      fprintf(stderr, "the generator is wrong: a barrier of %s diverges\n", name);
      exit(1);
    }
  } while (waits_at[0] != kReturned);
}

static void run_kernel(const char* name, Kernel* kernel) {
  fill_arguments(&arguments);
  current_kernel = kernel;
  for (current_group = 0; current_group < kItems / kGroupSize; current_group++) run_group(name);
  print_result(name, &arguments);
}

int main(void) {
#define KERNEL(name) run_kernel(#name, name);
  KERNELS
  return 0;
}
