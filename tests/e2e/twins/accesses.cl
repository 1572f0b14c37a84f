// Every way to touch memory. With `over` 0 each access is to the very end of its object; with 1, those marked "bad"
// go past it. Buffers hold 16 ints.
#pragma OPENCL FP_CONTRACT OFF
#define LAST (15 + over)
#define AT(pointer, index) pointer[index]
#define UNROLL 2

typedef struct { int a, b; } Pair;
typedef struct __attribute__((packed)) { char tag; int values[3]; char pad[3]; } Packed;
typedef struct { __global int* data; } View;
typedef struct { const int id; } Fixed;

__constant int table[4] = {2, 3, 5, 7};

__kernel void lvalues(__global int* out, __global int* p, __constant int* c, __local int* l, int over) {
  __local int tile[4][4];
  int own[4] = {1, 2, 3, 4};
  int4 lanes = (int4)(9);
#pragma unroll UNROLL
  for (int i = 0; i < 16; i++) l[i] = tile[i / 4][i % 4] = i;
  __global struct { int x, y; }* unnamed = (__global void*)p;
  int next = LAST;

  out[0] = p[LAST];                                       // bad
  out[1] = *(p + LAST);                                   // bad
  out[2] = LAST[p];                                       // bad
  out[3] = AT(p, -over);                                  // bad
  out[4] = c[LAST];                                       // bad
  out[5] = table[3 + over];                               // bad
  out[6] = l[LAST];                                       // bad
  out[7] = tile[3][3 + over];                             // bad
  out[8] = own[3 + over];                                 // bad
  out[9] = lanes[3 + over];                               // bad
  out[10] = as_int(as_float(p[LAST]));                    // bad
  out[11] = (unnamed + 7 + over)->y;                      // bad
  out[12] = ((__global Packed*)p)[3].values[2 + over];    // bad
  out[13] = sizeof(p[99]) + (&p[99] - p) + (over < 0 ? p[99] : INT_MAX - INT_MAX);
  out[14] = p[next++]++;                                  // bad
  out[15] = next;
  p[LAST] *= 3;                                           // bad
  --l[LAST];                                              // bad
  own[3 + over] = 5;                                      // bad
  ((__global int4*)p)[3 + over].yw += (int2)(1, 2);       // bad
  ((__global int4*)p)[3 + over].hi.x = own[3];            // bad
  Pair pair = ((__global Pair*)p)[7 + over];              // bad
  Fixed fixed = ((__global Fixed*)p)[LAST];               // bad
  pair.a += fixed.id;
  ((__global Pair*)p)[-over] = pair;                      // bad
}

__kernel void builtins(__global int* out, __global int* p, __local int* l, int over) {
  __global float* floats = (__global float*)p;
  int min = 16;  // hides the built-in
  event_t in = async_work_group_copy(l, out, min, 0);
  wait_group_events(1, &in);
  vstore4(vload4(3, p + over), 0, out);                   // bad
  vstore3((int3)(7, 8, 9), 4, p + 1 + over);              // bad
  out[4] = vload_half(31 + over, (__global half*)p);      // bad
  vstore_half2((float2)(1.5f), 15 + over, (__global half*)p);       // bad
  out[5] = atomic_add(p + LAST, 2);                       // bad
  out[6] = atomic_cmpxchg(&l[LAST], 0, 4);                // bad
  out[7] = 4 * fract(2.25f, floats + LAST);               // bad
  out[8] = 8 * frexp(6.0f, p + 14 + 2 * over);            // bad
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  event_t e = async_work_group_copy(l, p + over, 16, 0);  // bad
  wait_group_events(1, &e);
  e = async_work_group_strided_copy(p + 3 + over, l, 4, 4, 0);  // bad
  wait_group_events(1, &e);
}

__global int* either(int first, __global int* a, __global int* b);
inline int element(const __global int* p, int i) { return p[i]; }  // bad
int through(View view, int i) { return view.data[i]; }             // bad
void redirect(__global int** pointer, __global int* to) { *pointer = to; }
void fill(int* to, int count) {
  while (count-- > 0) *to++ = count;  // bad
}
__kernel void callee(__global int* out, __global int* p, int over) { out[9] = p[LAST]; }  // bad

__kernel void pointers(__global int* out, __global int* p, __global int* large, int over) {
  __global int* q = large;
  out[0] = q[99];
  q = p + q[7];
  out[1] = q[8 + over];                                  // bad
  out[2] = (over >= 0 ? p : large)[LAST];                // bad
  out[3] = either(0, large, p)[LAST];                    // bad
  out[4] = element(large, 99) + element(p - 5, LAST + 5);
  View view = {p};
  out[5] = through(view, LAST);
  __global int* moved = 0;
  redirect(&moved, p);
  out[6] = moved[LAST];                                  // bad
  out[7] = ((__global int*)((size_t)p + 4))[LAST - 1];   // bad without system SVM
  int own[3];
  fill(own, 3 + over);
  int* rows[1] = {own};
  out[8] = rows[0][2];
  out[10] = p[over * (large - p)];                       // bad
  callee(out, p, over);
}

__global int* either(int first, __global int* a, __global int* b) {
  if (first) return a;
  return b;
}

__constant sampler_t kBare = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
__constant sampler_t kClamps = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

float texel(read_only image2d_t in, sampler_t sampler, int x) {
  return read_imagef(in, sampler, (int2)(x, 0)).x;  // bad
}

__kernel void images(__global int* out, read_only image2d_t in, write_only image2d_t to, sampler_t bare,
                     sampler_t clamps, int over) {
  out[0] = read_imagef(in, (int2)(0, 3 + over)).x;                 // bad
  out[1] = read_imagef(in, kBare, (float2)(3.5f + over, 0.0f)).x;  // bad
  out[2] = read_imagef(in, kClamps, (int2)(9, 9)).x + read_imagef(in, clamps, (int2)(-1, 9)).x;
  out[3] = texel(in, clamps, 9) + texel(in, bare, 3 + over);
  write_imagef(to, (int2)(-over, 0), (float4)(1.0f));              // bad
}

__kernel void gather(__global int* out, __global const int* in, int shift) {
  int i = get_global_id(0);
  for (int round = 0; round < 3; round++) out[i] += in[in[i % 16] + shift];
}

// Each loop only reads, so its twin has a quick copy that must give up in time.
__kernel void loops(__global int* out, __global const int* p, int over) {
  int sum = 0, k = 0;
  for (int i = p[0]; i < p[15] + 1 + over; i++) sum += p[i];                // bad
  for (uint i = p[3]; i < 16 + 4 * over; i += 4) sum += p[i];               // bad
  for (int i = -over; i < 99; i++) if (i < 16) sum += p[i];                 // bad
  while (k < 4) sum += vload4(k++, p + over).w;                             // bad
  for (__global const int* q = p; q < p + 16 + over; q++) sum += *q;        // bad
  out[0] = sum;
  out[1] = k;
}
