#include <clvet/clvet.h>

#include "case.h"

static void unmap_stray_pointer(Case* c, cl_mem buffer) {
  int stray;
  clEnqueueUnmapMemObject(c->queue, buffer, &stray, 0, NULL, NULL);
}

int main(int argc, char** argv) {
  char text[32];
  Case c = case_open(argc, argv);
  cl_mem buffer = case_buffer(&c, CL_MEM_READ_WRITE, 64, NULL);
  clvet_name(buffer, "weights");

  clvet_pause("invalid-unmap");
  unmap_stray_pointer(&c, buffer);
  clvet_resume("invalid-unmap");
  printf("%d %zu", clvet_is_loaded(), clvet_count(CLVET_ERRORS));

  clvet_region_begin("training");
  clvet_region_begin("warm-up");
  clvet_region_end();
  clvet_region_begin("epoch 1");
  unmap_stray_pointer(&c, buffer);
  clvet_describe(CLVET_ERRORS, 0, text, 28);
  printf(" %zu '%s'", clvet_count(CLVET_ERRORS), text);

  OK(clReleaseMemObject(buffer));
  return case_close(&c);
}
