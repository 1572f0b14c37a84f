// Each kernel is correct when `over` is 0. When it is 1, each line that is marked goes one element too far.
__constant int kPrimes[4] = {2, 3, 5, 7};

typedef struct {
  int* cells;
  int count;
} View;

__attribute__((noinline)) int* pick(int* even, int* odd, int i) { return i % 2 ? odd : even; }

__attribute__((noinline)) int last_of(const View* view) {
  return view->cells[view->count - 1];  // bad
}

__attribute__((noinline)) int cell_of(__local int* cells, int i) {
  return cells[i];  // bad
}

__kernel void spaces(__global int* out, __global const int* ramp, __local int* tile, int over) {
  __local int shared[8];
  int own[8];
  for (int i = 0; i < 8; i++) shared[i] = tile[i] = own[i] = ramp[i];
  const int last = ramp[7] + over;
  out[0] = ramp[last + 8];  // bad
  out[1] = tile[last];  // bad
  out[2] = cell_of(shared, last);
  out[3] = own[last];  // bad
  out[4] = kPrimes[last - 4];  // bad
  out[5] = *pick(own + last, shared + last, ramp[1]);  // bad
  const View view = {own, last + 1};
  out[6] = last_of(&view);
  for (const __global int* at = ramp; at != ramp + last + 9; at++) {
    out[7] += *at;  // bad
  }
}

__kernel void builtins(__global int* out, __global const int* ramp, __local int* tile, int over) {
  const int last = ramp[15] + over;
  out[0] = vload4(0, ramp + last - 3).x;  // bad
  vstore2((int2)(1), 0, out + last - 1);  // bad
  atomic_inc(out + last);  // bad
  event_t copied = async_work_group_copy(tile, ramp, last - 7, 0);  // bad
  wait_group_events(1, &copied);
  out[1] = frexp((float)last, out + last) > 0;  // bad
}

__kernel void misaligned(__global int* out, __global const int* ramp) {
  out[0] = *(__global const int*)((__global const char*)ramp + ramp[2]);
}

__kernel void search(__global int* out, __global const int* ramp) {
  int i = 0;
  while (ramp[i] != 100) i++;
  out[0] = i;
}

__kernel void scale(__global int* out, int count) {
  for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) out[i] *= 2;
}
