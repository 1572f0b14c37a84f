// Open arrays, wrapping that is meant, and variables that are set late or in part.
// expect: none
// mode: deep
#include "launches.h"

// clang-format off
static const char *kSource =
    "typedef struct { int count; float data[1]; } Blob;\n"
    "__constant float kTable[256] = {1, 2};\n"
    "void fill(float *to, int count) { for (int k = 0; k < count; k++) to[k] = k; }\n"
    KERNEL(open) I
    "  __global Blob *blob = (__global Blob *)out;\n"
    "  blob->data[i] = in[i];\n"
    "}\n"
    KERNEL(whole_tile)
    "  float tile[4][4], sum = 0;\n"
    "  for (int k = 0; k < 16; k++) tile[0][k] = in[k];\n"
    "  for (int k = 0; k < 4; k++) sum += tile[k][k];\n"
    "  out[get_global_id(0)] = sum;\n"
    "}\n"
    KERNEL(casts) I
    "  const uchar ring = i + a, noisy = (int)in[i] * 100;\n"
    "  const uint hash = (uint)i * 2654435761u;\n"
    "  out[i] = in[(uchar)(i * 3)] + in[(i * 5) & 255] + kTable[ring] + kTable[noisy] + (hash >> (32 - 0));\n"
    "}\n"
    KERNEL(shared)
    "  __local float first;\n"
    "  if (get_local_id(0) == 0) first = in[0];\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  out[get_global_id(0)] = first;\n"
    "}\n"
    KERNEL(late) I
    "  float best, cosine, sine = sincos(in[i], &cosine), parts[4], before, now;\n"
    "  float4 point;\n"
    "  bool found = false;\n"
    "  for (int k = 0; k < a; k++) {\n"
    "    if (!found || in[k] < best) best = in[k], found = true;\n"
    "    before = now;\n"
    "    now = in[k];\n"
    "  }\n"
    "  fill(parts, a);\n"
    "  point.xyz = (float3)(sine, cosine, before);\n"
    "  point *= 2;\n"
    "  out[i] = point.x + point.z + parts[a - 1] + (found ? best : 0);\n"
    "}\n";
// clang-format on

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  program = built_program(kSource, "");
  run("open", 17, 16, (Shape){{16}});
  run("whole_tile", 16, 16, (Shape){{16}});
  run("casts", 320, 320, (Shape){{320}, .a = 200});
  run("shared", 16, 16, (Shape){{16}, {16}});
  run("late", 16, 16, (Shape){{16}, .a = 3});
  RELEASE(program);
  return case_close(&c);
}
