// Mistakes in values that come from data, which only deep mode finds.
// expect: marked
// mode: deep
#include "launches.h"

// clang-format off
static const char *kSource =
    "typedef struct { float near[4]; int count; } Cell;\n"
    "int count_of(const Cell *cell) { return cell->count; }\n"
    KERNEL(member) I
    "  __global Cell *cell = (__global Cell *)out + i;\n"
    "  cell->near[min((int)in[i], a)] = 1;\n"
    "}\n"
    KERNEL(narrows) I
    "  const uchar slot = (int)in[i] * a;\n"
    "  out[i] = in[slot];\n"
    "}\n"
    KERNEL(sums) I
    "  int sum = 0;\n"
    "  for (int k = 0; k < 8; k++) sum += (int)in[k] << a;\n"
    "  if (i == 0) return;\n"
    "  out[i] = sum;\n"
    "}\n"
    KERNEL(bins)
    "  int bins[8];\n"
    "  for (int k = 0; k < a; k++) bins[k] = 0;\n"
    "  for (int k = 0; k < 8; k++) bins[(int)in[k] & 7]++;\n"
    "  out[get_global_id(0)] = bins[0];\n"
    "}\n"
    KERNEL(bytes)
    "  uchar pixels[9];\n"
    "  int sum = 0;\n"
    "  for (int k = 0; k < a; k++) pixels[k] = in[k];\n"
    "  for (int k = 0; k < 9; k++) sum += pixels[k];\n"
    "  out[get_global_id(0)] = sum;\n"
    "}\n"
    KERNEL(lanes)
    "  float parts[4];\n"
    "  for (int k = 0; k < a; k++) parts[k] = in[k];\n"
    "  out[get_global_id(0)] = length(vload4(0, parts));\n"
    "}\n"
    KERNEL(result) I
    "  float whole;\n"
    "  for (int k = a; k <= in[i]; k++) fract(in[k], &whole);\n"
    "  out[i] = whole * 2;\n"
    "}\n"
    KERNEL(fields)
    "  Cell cell;\n"
    "  cell.near[0] = 1;\n"
    "  if (in[0] >= a) cell.count = 1;\n"
    "  out[get_global_id(0)] = count_of(&cell);\n"
    "}\n"
    KERNEL(events)
    "  __local float tile[16];\n"
    "  event_t copied[2];\n"
    "  copied[0] = async_work_group_copy(tile, in, 16, 0);\n"
    "  wait_group_events(a, copied);\n"
    "  out[get_global_id(0)] = tile[get_local_id(0)];\n"
    "}\n"
    KERNEL(own_event)
    "  __local float tile[16];\n"
    "  event_t copied[2];\n"
    "  copied[0] = async_work_group_copy(tile, in, 8, 0);\n"
    "  copied[1] = async_work_group_copy(tile + 8, in, 8, 0);\n"
    "  wait_group_events(1, &copied[get_local_id(0) & a]);\n"
    "  wait_group_events(1, &copied[1 - (get_local_id(0) & a)]);\n"
    "  out[get_global_id(0)] = tile[get_local_id(0)];\n"
    "}\n";
// clang-format on

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  program = built_program(kSource, "");
  // <- inner-out-of-bounds: near 4
  run("member", 80, 16, (Shape){{16}, .a = PICK(3, 4)});
  // <- index-overflow: uchar 259
  run("narrows", 16, 400, (Shape){{16}, .a = PICK(36, 37)});
  // <- signed-overflow: int
  run("sums", 16, 16, (Shape){{16}, .a = PICK(26, 27)});
  // <- uninitialized-read: bins
  run("bins", 16, 16, (Shape){{16}, .a = PICK(8, 7)});
  // <- uninitialized-read: pixels
  run("bytes", 16, 16, (Shape){{16}, .a = PICK(9, 8)});
  // <- uninitialized-read: parts
  run("lanes", 16, 16, (Shape){{16}, .a = PICK(4, 3)});
  // <- uninitialized-read: whole
  run("result", 16, 16, (Shape){{16}, .a = PICK(0, 1)});
  // <- uninitialized-read: cell
  run("fields", 16, 16, (Shape){{16}, .a = PICK(0, 1)});
  // <- async-copy-unwaited: returned
  run("events", 16, 16, (Shape){{16}, {16}, .a = PICK(1, 2)});
  // <- async-copy-unwaited: different
  run("own_event", 16, 16, (Shape){{16}, {16}, .a = PICK(0, 1)});
  RELEASE(program);
  return case_close(&c);
}
