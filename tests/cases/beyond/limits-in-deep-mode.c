// The shadows of deep mode stay in their places when a limit starts in the middle of a buffer.
// expect: marked
// mode: deep
#include <clvet/clvet.h>

#include "launches.h"

static const char* kSource =
    KERNEL(scatter) I "  out[a + (int)in[i] / b] = i; }\n" KERNEL(gather) I "  out[i] = in[a + (int)out[i]] + 1; }\n";

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  program = built_program(kSource, "");
  cl_mem indices = floats(8), raced = floats(256), arena = case_buffer(&c, 0, 1024, NULL);
  clvet_limit(raced, 400, 400);
  run_on("scatter", raced, indices, (Shape){{8}, .a = 100, .b = PICK(1, 8)});  // <- data-race: 400
  clvet_limit(arena, 400, 400);
  OK(fill(c.queue, arena, 400, 32, NULL, NULL));
  run_on("gather", indices, arena, (Shape){{8}, .a = PICK(100, 101)});  // <- uninitialized-read: 432
  RELEASE(indices);
  RELEASE(raced);
  RELEASE(arena);
  RELEASE(program);
  return case_close(&c);
}
