// Correct code in the forms that the checks on values rewrite.
typedef union { int whole; uchar bytes[4]; } Word;
typedef struct { float4 lanes; char tag[3]; long big; __global int* where; Word word; int grid[2][3]; } Mixed;
enum Side { kLeft, kRight };

int twice(int* value) { return *value *= 2; }

__kernel void declarations(__global int* out) {
  const int i = get_global_id(0);
  Mixed mixed, copy;
  enum Side side;
  int first, table[2 + 1] __attribute__((aligned(16))), last = (first = i, twice(&first));
  short narrow[3];
  float3 point;
  for (int k, n = 0; n < 3; n++) k = n, table[k] = narrow[k] = i - k, mixed.grid[i & 1][k] = k;
  switch (i & 1) {
    int inner;
    case 2 - 2: inner = 5, side = kLeft, last += inner; break;
    default: side = kRight;
  }
  mixed.word.whole = 0x01020304;
  mixed.big = (long)i * 3000000000L - 7;
  copy = mixed;
  point.xy = (float2)(i, -i);
  point.y++;
  narrow[1] += narrow[0]++;
  out[i] = last + table[i % 3] + narrow[1] + side + copy.word.bytes[i & 3] + copy.grid[i & 1][2] + copy.big % 1000 + point.y;
}

__kernel void updates(__global int* out) {
  int i = get_global_id(0), sum = i;
  uchar small = i;
  int2 pair = (int2)(i * i, sum - 3);
  __global int* at = out;
  if (i == 3) return;
  at += i;
  small *= 200;
  sum += 0.5f * i;
  sum -= pair.x += i * 7;
  *at += sum *= 3;
  out[i] -= (long)small * i;
  pair += i;
  at[0] += pair.y + (sum += 2, sum);
}

__kernel void floats(__global int* out) {
  const int i = get_global_id(0);
  float x = i * 0.37f + 1;
  float3 v = (float3)(x, 2, 3) / x;
  x += v.y * v.z - x / 3;
  x /= sqrt(dot(v, v)) + fmax(v, 1.0f).x * -x * ldexp(x, -2);
  out[i] = as_int(x);
}
