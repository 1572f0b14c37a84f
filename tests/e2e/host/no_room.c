/* Allocates a block far from all others, under a limit that leaves no room for clvet to list it. */
#include <sys/resource.h>
#include <unistd.h>

#include "case.h"

int main(int argc, char** argv) {
  Case c = case_open(argc, argv);
  const size_t size = 1 << 30;
  size_t pages_in_use = 0;
  struct rlimit before;
  REQUIRE(fscanf(fopen("/proc/self/statm", "r"), "%zu", &pages_in_use) == 1 && getrlimit(RLIMIT_AS, &before) == 0);
  const struct rlimit tight = {pages_in_use * getpagesize() + size + (1 << 20), before.rlim_max};
  REQUIRE(setrlimit(RLIMIT_AS, &tight) == 0);
  char* block = malloc(size);
  REQUIRE(block && setrlimit(RLIMIT_AS, &before) == 0);
  OK(clReleaseMemObject(case_buffer(&c, CL_MEM_COPY_HOST_PTR, 4096, block)));
  free(block);
  return case_close(&c);
}
