// Kernels that share memory in ways that a proof can follow.

__kernel void product(__global float* c, __global const int* a, __global const int* b, int n) {
  __local float tile_a[4][4], tile_b[4][4];
  int x = get_local_id(0) % 4, y = get_local_id(0) / 4;
  int column = get_group_id(0) % 3 * 4 + x, row = get_group_id(0) / 3 * 4 + y;
  float sum = 0;
  for (int t = 0; t < (n + 3) / 4; t++) {
    tile_a[y][x] = row < n && t * 4 + x < n ? a[row * n + t * 4 + x] : 0;
    tile_b[y][x] = column < n && t * 4 + y < n ? b[(t * 4 + y) * n + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 4; k++) sum += tile_a[y][k] * tile_b[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

__kernel void reduce(__global uint* sums, __global const uint* in, int n, __local uint* scratch) {
  int lane = get_local_id(0);
  uint sum = 0;
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) sum += in[i];
  scratch[lane] = sum;
  for (int step = 1; step < get_local_size(0); step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane % (2 * step) == 0) scratch[lane] += scratch[lane + step];
  }
  if (lane == 0) sums[get_group_id(0)] = scratch[0];
}

__kernel void histogram(__global uint* counts, __global const uint* keys, __local uint* partial) {
  for (size_t b = get_local_id(0); b < 4; b += get_local_size(0)) partial[b] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&partial[keys[get_local_id(0)] % 4]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) atomic_add(&counts[keys[0]], partial[1]);
}

__kernel void reverse(__global int* out) {
  __local int tile[16];
  tile[get_local_id(0)] = get_global_id(0);            // reverse
  out[get_global_id(0)] = tile[15 - get_local_id(0)];  // reverse
}

// The tile is written before it is read, but with whatever the buffer holds.
__kernel void staged(__global uint* out, __global const uint* in) {
  __local uint tile[16];
  tile[get_local_id(0)] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[15 - get_local_id(0)] + 1;  // staged
}

__kernel void scatter(__global int* out, __global const int* places) {
  if (get_global_id(0) < 15) out[places[get_global_id(0)]] = 1;
}
