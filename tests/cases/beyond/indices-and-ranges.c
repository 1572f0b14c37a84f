// Mistakes that stay inside their buffers, which proofs find.
// expect: marked
// mode: default
#include "launches.h"

// clang-format off
static const char *kSource =
    KERNEL(wrong_pitch) XY
    "  out[y * a + x] = in[y * b + x];\n"
    "}\n"
    KERNEL(planes) XY
    "  const int z = get_global_id(2) + 1, at = (z * 8 + y) * a + x;\n"
    "  if (y >= b) out[at] = in[at - a];\n"
    "}\n"
    KERNEL(flat) I
    "  const int x = i % a, y = i / a;\n"
    "  if (y < 7 && x < b) out[i] = in[y * a + x + 1];\n"
    "}\n"
    KERNEL(window) XY
    "  if (y == 0 || y == 7 || x < b || x >= a - b) return;\n"
    "  float sum = 0;\n"
    "  for (int k = -1; k <= 1; k++) sum += in[y * a + x + k];\n"
    "  out[y * a + x] = sum;\n"
    "}\n"
    KERNEL(spills) XY
    "  if (y * a + x < b) out[y * a + x] = x;\n"
    "}\n"
    KERNEL(line) I
    "  if (i < a || i >= 7 * a || i % a < b) return;\n"
    "  out[i] = in[i - 1] + in[i - a] + in[i + a];\n"
    "}\n"
    KERNEL(columns)
    "  float tile[4][4] = {{0}};\n"
    "  for (int k = 0; k < a; k++) tile[b][k] = in[k];\n"
    "  out[get_global_id(0)] = tile[2][0];\n"
    "}\n"
    KERNEL(rows) XY
    "  if (x >= a || y >= b) return;\n"
    "  out[y * a + x] = in[y * a + x];\n"
    "}\n"
    KERNEL(total) I
    "  if (i < a) atomic_add((__global int *)out, (int)in[i]);\n"
    "}\n";
// clang-format on

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  program = built_program(kSource, "");
  // <- row-overrun: in row
  run("wrong_pitch", 128, 128, (Shape){{16, 8}, .a = 16, .b = PICK(16, 8)});
  // <- row-overrun: in plane
  run("planes", 640, 640, (Shape){{16, 8, 3}, .a = 16, .b = PICK(1, 0)});
  // <- row-overrun: in 16
  run("flat", 128, 128, (Shape){{128}, .a = 16, .b = PICK(15, 16)});
  // <- row-overrun: in
  run("window", 128, 128, (Shape){{16, 8}, .a = 16, .b = PICK(1, 0)});
  // <- row-overrun: out 20
  run("spills", 160, 1, (Shape){{PICK(20, 24), 8}, .a = 20, .b = 160});
  // <- row-overrun: in 16
  run("line", 128, 128, (Shape){{128}, .a = 16, .b = PICK(1, 0)});
  // <- inner-out-of-bounds: tile 4
  run("columns", 16, 16, (Shape){{16}, .a = PICK(4, 5), .b = 1});
  // <- range-too-small: 20 16 24
  run("rows", 160, 160, (Shape){{PICK(24, 16), 8}, {8, 8}, .a = 20, .b = 8});
  // <- range-too-small: 100 99
  run("total", 1, 100, (Shape){{PICK(100, 99)}, .a = 100});
  RELEASE(program);
  return case_close(&c);
}
