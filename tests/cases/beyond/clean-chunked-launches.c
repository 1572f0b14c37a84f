// Ranges that stop short of the count, where something else covers the rest.
// expect: none
// mode: default
#include "launches.h"

// clang-format off
static const char *kSource =
    KERNEL(by_offset) I
    "  if (i < a) out[i] = in[i];\n"
    "}\n"
    KERNEL(by_argument)
    "  const int i = b + get_global_id(0);\n"
    "  if (i >= a) return;\n"
    "  out[i] = in[i];\n"
    "}\n"
    KERNEL(body) I
    "  if (i < a) out[i] = 2 * in[i];\n"
    "}\n"
    KERNEL(tail)
    "  out[b + get_global_id(0)] = 0;\n"
    "}\n"
    KERNEL(strides) I
    "  if (i >= a) return;\n"
    "  for (int k = i; k < a; k += get_global_size(0)) out[k] = in[k];\n"
    "}\n"
    KERNEL(both_ends) I
    "  if (i < a) out[i] = in[a - 1 - i], out[a - 1 - i] = in[i];\n"
    "}\n"
    KERNEL(fours)
    "  const int i = 4 * get_global_id(0);\n"
    "  if (i < a) vstore4(vload4(0, in + i), 0, out + i);\n"
    "}\n"
    KERNEL(interior)
    "  const int i = get_global_id(0) + 1;\n"
    "  if (i < a) out[i] = in[i - 1];\n"
    "}\n"
    KERNEL(differences) I
    "  if (i < a) out[i] = in[i + 1] - in[i];\n"
    "}\n"
    KERNEL(crop) I
    "  out[i] = i < a ? in[i] : 0;\n"
    "}\n";
// clang-format on

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  program = built_program(kSource, "");
  cl_mem out = floats(100), in = floats(100);
  for (size_t first = 0; first < 100; first += 32)
    run_on("by_offset", out, in, (Shape){{32}, .offset = {first}, .a = 100});
  for (int first = 96; first >= 0; first -= 32) run_on("by_argument", out, in, (Shape){{32}, .a = 100, .b = first});
  run_on("body", out, in, (Shape){{96}, .a = 100});
  run_on("tail", out, in, (Shape){{4}, .b = 96});
  RELEASE(out);
  RELEASE(in);
  run("strides", 100, 100, (Shape){{32}, .a = 100});
  run("both_ends", 100, 100, (Shape){{50}, .a = 100});
  run("fours", 100, 100, (Shape){{25}, .a = 100});
  run("interior", 100, 100, (Shape){{98}, .a = 100});
  run("differences", 100, 100, (Shape){{99}, .a = 100});
  run("crop", 100, 100, (Shape){{64}, .a = 100});
  run("body", 64, 64, (Shape){{64}, .a = 1000});
  RELEASE(program);
  return case_close(&c);
}
