/* The cost of a malloc/free pair through the hooks, beside glibc's own in the same process. Run it under clvet. */
#include <time.h>

#include "../cases/case.h"

void* __libc_malloc(size_t size);
void __libc_free(void* block);

enum { kPairs = 20000, kRounds = 200 };

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

static double time_pair(void* (*volatile allocate)(size_t), void (*volatile release)(void*), size_t size) {
  const double start = nanoseconds();
  for (int pair = 0; pair < kPairs; pair++) release(allocate(size));
  return (nanoseconds() - start) / kPairs;
}

static double least(double a, double b) { return a < b ? a : b; }

static void compare(const char* thread) {
  const size_t sizes[] = {32, 512, 4096, 1 << 20};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    double bare = 1e9, hooked = 1e9;
    for (int round = 0; round < kRounds; round++) {
      bare = least(bare, time_pair(__libc_malloc, __libc_free, sizes[i]));
      hooked = least(hooked, time_pair(malloc, free, sizes[i]));
    }
    printf("%s, %7zu bytes: %5.1f ns bare, %5.1f ns hooked, %.1fx\n", thread, sizes[i], bare, hooked, hooked / bare);
  }
}

int main(int argc, char** argv) {
  compare("before OpenCL");
  Case c = case_open(argc, argv);
  compare("after OpenCL ");
  return case_close(&c);
}
