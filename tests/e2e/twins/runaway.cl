// Each kernel has a loop that zeros from skipped reads would keep going for ever. `data` is a ramp that is too short.

__kernel void search(__global int* out, __global const int* data) {
  size_t k = 0;
  while (data[k] < 100) k++;  // bad
  out[get_global_id(0)] = 1;
}

__kernel void stand_still(__global int* out, __global const int* data) {
  int step = data[data[3] + 100];  // bad
  uint sum = 1;
  for (int k = 0; k < 10; k += step) sum = sum * 3 + 2;
  out[get_global_id(0)] = sum & 1;
}

int probe(__global const int* data, size_t k) {
  return data[k];  // bad
}

__kernel void search_in_helper(__global int* out, __global const int* data) {
  for (size_t k = 0;; k++) {
    if (probe(data, k) >= 100) break;
  }
  out[get_global_id(0)] = 1;
}

__kernel void search_by_goto(__global int* out, __global const int* data) {
  size_t k = 0;
again:
  if (data[k++] < 100) goto again;  // bad
  out[get_global_id(0)] = 1;
}

__kernel void one_searches_while_the_others_wait(__global int* out, __global const int* data) {
  __local int done;
  size_t k = 0;
  if (get_local_id(0) == 3) {
    while (data[k] < 100) k++;  // bad
    done = 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = done;
}

__kernel void one_reads_for_the_group(__global int* out, __global const int* data) {
  __local int latest;
  size_t k = 0;
  do {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 3) latest = data[k];  // bad
    k++;
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (latest < 100);
  out[get_global_id(0)] = 1;
}
