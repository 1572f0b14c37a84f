/* Stray accesses to single words on pages that hold other data too. Exits with 77 without hardware breakpoints. */
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "host/host.h"

static int has_breakpoints(void) {
  struct perf_event_attr breakpoint = {.type = PERF_TYPE_BREAKPOINT,
                                       .size = sizeof breakpoint,
                                       .bp_type = HW_BREAKPOINT_W,
                                       .bp_addr = (size_t)&sink,
                                       .bp_len = 4,
                                       .exclude_kernel = 1,
                                       .exclude_hv = 1,
                                       .remove_on_exec = 1};
  return close(syscall(SYS_perf_event_open, &breakpoint, 0, -1, -1, 0)) == 0;
}

int main(int argc, char** argv) {
  if (!has_breakpoints()) return CASE_SKIP;
  c = case_open(argc, argv);
  cl_mem buffer = counting_buffer(kCount);

  int total, scale = 2;
  download(buffer, c.fixed, sizeof total, &total);
  sink = total;  // host-access-in-flight
  upload(buffer, c.fixed, sizeof scale, &scale);
  scale = 3;  // host-access-in-flight
  OK(clFinish(c.queue));

  int eight[8];
  download(buffer, c.fixed, sizeof eight, eight);
  sink = eight[4];  // host-access-in-flight
  OK(clFinish(c.queue));

  static char result[100], copy[100];
  download(buffer, c.fixed, sizeof result, result);
  memcpy(copy, result, sizeof result - !argv[0]);  // host-access-in-flight

  int* values = map(buffer, CL_MAP_WRITE, 0, 40);
  sink = values[10 - c.fixed];  // map-access-violation
  unmap(buffer, values);

  /* This store changes no bit, and must still count as one. */
  unsigned char* bytes = (unsigned char*)map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, 0, 64);
  if (c.fixed) bytes[0] = 0xe7;
  sink = bytes[0];  // map-access-violation
  unmap(buffer, bytes);

  finish_and_release(buffer);
  return case_close(&c);
}
