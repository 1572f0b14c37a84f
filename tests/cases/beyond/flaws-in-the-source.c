// Flaws that a compiler can see.
// expect: marked
// mode: default
#include "launches.h"

// clang-format off
static const char *kSource =
    "#ifdef FIXED\n"
    "#define PICK(right, wrong) right\n"
    "#else\n"
    "#define PICK(right, wrong) wrong\n"
    "#endif\n"
    "float sign_of(float v) { if (v >= 0) return 1; PICK(return -1;, ) }\n"
    KERNEL(no_result)
    "  out[0] = sign_of(in[0]);\n"
    "}\n"
    KERNEL(wide_shift)
    "  out[0] = PICK((long)a, a) << 32;\n"
    "}\n"
    KERNEL(one_path)
    "  float value PICK(= 0, );\n"
    "  if (a > 0) value = in[0];\n"
    "  out[0] = value;\n"
    "}\n"
    KERNEL(assigns)
    "  if (a PICK(==, =) 0) out[0] = 1;\n"
    "}\n"
    KERNEL(commas)
    "  const float2 pair = PICK((float2), )(1.0f, 2.0f);\n"
    "  out[0] = pair.x;\n"
    "}\n"
    KERNEL(own_equal)
    "  out[0] = in[0] != in[PICK(1, 0)];\n"
    "}\n";
// clang-format on

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  program = built_program(kSource, PICK("-cl-finite-math-only -DFIXED", "-cl-finite-math-only"));
  // <- kernel-warning: return
  run("no_result", 1, 2, (Shape){{1}});
  // <- kernel-warning: 32
  run("wide_shift", 1, 2, (Shape){{1}});
  // <- kernel-warning: value
  run("one_path", 1, 2, (Shape){{1}, .a = 1});
  // <- kernel-warning: condition
  run("assigns", 1, 2, (Shape){{1}});
  // <- kernel-warning: comma
  run("commas", 1, 2, (Shape){{1}});
  // <- fast-math-nonfinite: cl-finite-math-only
  run("own_equal", 1, 2, (Shape){{1}});
  RELEASE(program);
  return case_close(&c);
}
