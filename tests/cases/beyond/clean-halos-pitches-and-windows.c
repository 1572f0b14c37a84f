// Flattened indices that look as if they left their rows, and are meant as they are.
// expect: none
// mode: default
#include "launches.h"

// clang-format off
static const char *kSource =
    KERNEL(halo) XY
    "  const int at = (y + 1) * (a + 2) + x + 1;\n"
    "  out[at] = in[at - 1] + in[at + 1] + in[at - (a + 2)] + in[at + a + 2];\n"
    "}\n"
    KERNEL(padded) XY
    "  if (x < a) out[y * b + x] = in[y * b + x] + in[y * b + x + 1];\n"
    "}\n"
    KERNEL(header) XY
    "  out[y * a + x] = in[4 + y * a + x];\n"
    "}\n"
    KERNEL(region) XY
    "  out[y * a + x] = in[b + y * a + x];\n"
    "}\n"
    KERNEL(frames) XY
    "  out[y * 16 + x] = in[y * a + x];\n"
    "}\n"
    KERNEL(strided) XY
    "  float sum = 0;\n"
    "  for (int j = 0; j < 3; j++)\n"
    "    for (int k = 0; k < 3; k++) sum += in[(2 * y + j) * a + 2 * x + k];\n"
    "  out[y * b + x] = sum;\n"
    "}\n"
    KERNEL(line) XY
    "  const int i = y * get_global_size(0) + x;\n"
    "  if (i + 1 < a) out[i] = in[i + 1];\n"
    "}\n"
    KERNEL(chunks) I
    "  for (int k = 0; k < a; k++)\n"
    "    if (i * a + k + 1 < b) out[i * a + k] = in[i * a + k + 1];\n"
    "}\n"
    KERNEL(fours) XY
    "  for (int k = 0; k < 4; k++) {\n"
    "    const int at = y * a + 4 * x + k + 2;\n"
    "    out[at] = in[at - 2] + in[at + 2];\n"
    "  }\n"
    "}\n"
    KERNEL(discarded) XY
    "  const int at = (y + 1) * a + x;\n"
    "  const float left = in[at - 1], right = in[at + 1];\n"
    "  float sum = x > 0 ? left : 0;\n"
    "  if (x < a - 1) sum += right;\n"
    "  out[at] = sum;\n"
    "}\n";
// clang-format on

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  program = built_program(kSource, "");
  run("halo", 18 * 10, 18 * 10, (Shape){{16, 8}, .a = 16});
  run("padded", 16 * 8, 16 * 8, (Shape){{16, 8}, .a = 13, .b = 16});
  run("header", 16 * 8, 4 + 16 * 8, (Shape){{16, 8}, .a = 16});
  run("region", 16 * 8, 256, (Shape){{16, 8}, .a = 16, .b = 21});
  run("frames", 16 * 8, 7 * 8 + 16, (Shape){{16, 8}, .a = 8});
  run("strided", 8 * 8, 18 * 18, (Shape){{8, 8}, .a = 18, .b = 8});
  run("line", 128, 128, (Shape){{16, 8}, .a = 128});
  run("chunks", 128, 128, (Shape){{16}, .a = 8, .b = 128});
  run("fours", 20 * 8, 20 * 8, (Shape){{4, 8}, .a = 20});
  run("discarded", 16 * 10, 16 * 10, (Shape){{16, 8}, .a = 16});
  RELEASE(program);
  return case_close(&c);
}
