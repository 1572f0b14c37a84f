// Races that a proof finds without a check on the device.
// expect: marked
// mode: default
#include "launches.h"

#define LANE "  __local float tile[16];\n  const int lane = get_local_id(0);\n"

// clang-format off
static const char *kSource =
    "void wait_if(int wanted) { if (wanted) barrier(CLK_LOCAL_MEM_FENCE); }\n"
    KERNEL(reverse) I LANE
    "  tile[lane] = in[i];\n"
    "  barrier(a ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);\n"
    "  out[i] = tile[15 - lane];\n"
    "}\n"
    KERNEL(reused) I LANE
    "  for (int round = 0; round < b; round++) {\n"
    "    tile[lane] = in[i] + round;\n"
    "    wait_if(1);\n"
    "    out[i] += tile[15 - lane];\n"
    "    wait_if(a);\n"
    "  }\n"
    "}\n"
    KERNEL(in_place) I
    "  out[i] = out[i + a] * 2;\n"
    "}\n"
    KERNEL(leaders) I
    "  if (i % a == 0) out[0] += in[i];\n"
    "}\n"
    KERNEL(last_wins) I
    "  out[i / a] = i;\n"
    "}\n"
    KERNEL(same_value)
    "  out[0] = 1;\n"
    "}\n"
    KERNEL(thrown_away) I LANE
    "  tile[lane] = in[i];\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  const float other = tile[(lane + 8) % 16];\n"
    "  if (lane < 8) tile[lane] += other;\n"
    "}\n";
// clang-format on

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  program = built_program(kSource, "");
  // <- data-race: tile CLK_LOCAL_MEM_FENCE element
  run("reverse", 32, 32, (Shape){{32}, {16}, .a = PICK(1, 0)});
  // <- data-race: tile barrier
  run("reused", 32, 32, (Shape){{32}, {16}, .a = PICK(1, 0), .b = 2});
  run("reused", 32, 32, (Shape){{32}, {16}, .a = 0, .b = 1});
  // <- data-race: out 31
  run("in_place", 64, 1, (Shape){{32}, .a = PICK(32, 31)});
  // <- data-race: atomic
  run("leaders", 1, 32, (Shape){{32}, {16}, .a = PICK(32, 31)});
  // <- data-race: index
  run("last_wins", 32, 1, (Shape){{32}, {16}, .a = PICK(1, 2)});
  run("same_value", 1, 1, (Shape){{32}, {16}});
  // Only deep mode reports this one.
  if (!c.fixed) run("thrown_away", 1, 32, (Shape){{32}, {16}});
  RELEASE(program);
  return case_close(&c);
}
