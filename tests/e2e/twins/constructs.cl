// Valid constructs that a rewriter could trip over. `in` is a ramp of 16.

typedef struct {
  const int limit;
  int sum;
} Tally;
typedef struct {
  float4 first;
  int second;
} StartsWithVector;
typedef struct {
  int v[2];
} Pair;

__global const int *after(__global const int* p), *unused(void), *before(__global const int* p);
__global const int* after(__global const int* p) { return p + p[1]; }
__global const int* before(__global const int* p) { return p - p[-3]; }

int name_of_helper(__global const int* in) { return __func__[in[1]] + 256 * sizeof __func__ + 65536 * sizeof __FUNCTION__; }

Tally tally(__global const int* in) {
  Tally made = {in[4], 0};
  for (int j = 0; j < made.limit; j++) made.sum += in[j];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (in[get_local_id(0)] & 1) return made;
  Tally other = {1, 2};
  return other;
}

StartsWithVector in_rounds(__global const int* in) {
  StartsWithVector result = {(float4)(1.0f), 0};
  for (int round = 0; round < in[get_local_id(0)] / 8 + 2; round++) {
    barrier(CLK_LOCAL_MEM_FENCE);
    result.second += round;
  }
  return result.second++, result;
}

Pair pair(int x) {
  Pair made = {{x, -x}};
  return made;
}

__kernel void constructs(__global int* out, __global const int* in) {
  __global int* mine = out + 8 * in[get_global_id(0)];
  mine[0] = *before(after(in) + 4);
  mine[1] = name_of_helper(in);
  mine[2] = tally(in).sum;
  mine[3] = in_rounds(in).second;
  mine[4] = pair(in[5]).v[in[1]] + 10 * *(pair(in[6]).v + in[1]);
  mine[5] = (int[]){4, 5, 6}[in[2]] + "text"[in[3]];
  if (in[1]) {
#pragma unroll 2
    for (int j = 0; j < in[4]; j++) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (in[j] == 2) continue;
      mine[6] += ({
        if (j == 3) break;
        in[j];
      });
    }
  }
}

__kernel void temporaries(__global int* out, __global const int* in) {
  out[0] = pair(in[5]).v[in[2]];     // bad
  out[1] = (int[]){4, 5, 6}[in[3]];  // bad
  out[2] = "text"[in[5]];            // bad
}
