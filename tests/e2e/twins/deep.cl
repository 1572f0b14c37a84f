// Each kernel is correct when `wrong` is 0. The lines marked with a kernel's name are those that its finding shows.
#define LOCAL CLK_LOCAL_MEM_FENCE
#define GLOBAL CLK_GLOBAL_MEM_FENCE

__kernel void missing_barrier(__global int* out, int wrong) {
  __local int tile[16];
  int lane = get_local_id(0);
  tile[lane] = 0;
  barrier(LOCAL);
  tile[lane] = lane;  // missing_barrier
  if (!wrong) barrier(LOCAL);
  out[get_global_id(0)] = tile[15 - lane];  // missing_barrier
}

__kernel void wrong_fence(__global int* out, __global int* shared, int wrong) {
  int i = get_global_id(0);
  shared[i] = i + 1;  // wrong_fence
  if (wrong) barrier(LOCAL); else barrier(GLOBAL);
  out[i] = shared[i ^ 1];  // wrong_fence
}

// Bytes and lanes next to each other are no race.
__kernel void neighbours(__global uchar* bytes, __global int4* vectors, int wrong) {
  int i = get_global_id(0);
  bytes[i == 20 && wrong ? 3 : i] = i;  // neighbours
  if (i % 2 == 0) vectors[i / 2].xz = (int2)(i); else vectors[i / 2].yw = (int2)(-i);
}

__kernel void first_reader_writes(__global int* out, __global int* total, int wrong) {
  int seen = total[get_group_id(0)];  // first_reader_writes
  if (wrong) barrier(LOCAL); else barrier(GLOBAL);
  if (get_local_id(0) == 0) total[get_group_id(0)] = seen + 1;  // first_reader_writes
  out[get_global_id(0)] = seen;
}

__kernel void plain_beside_atomics(__global int* counter, int wrong) {
  if (get_global_id(0) == 7 && wrong) counter[0] = 0;  // plain_beside_atomics
  else atomic_inc(counter);  // plain_beside_atomics
}

__kernel void aliased(__global int* out, __global const int* in, int wrong) {
  int i = get_global_id(0);
  out[i] = in[i ^ wrong] + 1;  // aliased
}

__kernel void same_value(__global int* found) { *found = 1; }

__kernel void last_group(__global int* parts, __global int* done, __global int* total) {
  __local int is_last;
  if (get_local_id(0) == 0) {
    parts[get_group_id(0)] = get_group_id(0) + 1;
    mem_fence(GLOBAL);
    is_last = atomic_inc(done) == get_num_groups(0) - 1;
  }
  barrier(LOCAL);
  if (is_last && get_local_id(0) == 0) *total = parts[0] + parts[1];
}

int group_sum(__local int* tile, int value) {
  int lane = get_local_id(0);
  barrier(LOCAL);
  tile[lane] = value;
  for (int reach = 8; reach > 0; reach /= 2) {
    barrier(LOCAL);
    if (lane < reach) tile[lane] += tile[lane + reach];
  }
  barrier(LOCAL);
  return tile[0];
}

__kernel void uneven_trips(__global int* values, __local int* tile, int wrong) {
  for (int i = get_global_id(0); i < 64 - wrong; i += get_global_size(0)) {
    values[i] = group_sum(tile, values[i]);  // uneven_trips
  }
}

// The outer condition differs within the group, and yet everyone reaches the barrier.
__kernel void split_barriers(__global int* values, int wrong) {
  int i = get_global_id(0);
  if (i % 2 == 0) {
    if (values[i] < 0) return;
  }
  if (i % 16 < 16 - wrong)
    barrier(GLOBAL);  // split_barriers
  else
    barrier(LOCAL);  // split_barriers
  values[i] += 1;
}

__kernel void double_buffer(__global int* out, __global const int* in, int wrong) {
  __local int tiles[2][16];
  event_t events[2];
  int sum = 0;
  events[0] = async_work_group_copy(tiles[0], in, 16, 0);
  for (int step = 0; step < 4; step++) {
    int now = step % 2;
    if (step < 3) events[1 - now] = async_work_group_copy(tiles[1 - now], in + 16 * (step + 1), 16, 0);  // double_buffer
    wait_group_events(1, &events[now]);
    sum += tiles[wrong && step == 0 ? 1 : now][get_local_id(0)];  // double_buffer
    barrier(LOCAL);
  }
  out[get_global_id(0)] = sum;
}

__kernel void own_arguments(__global int* out, __global const int* in, int wrong) {
  __local int tile[16];
  event_t event = async_work_group_copy(tile, in + wrong * get_local_id(0), 16, 0);  // own_arguments
  wait_group_events(1, &event);
  out[get_global_id(0)] = tile[get_local_id(0)];
}

__kernel void copy_too_soon(__global int* out, int wrong) {
  __local int tile[16];
  tile[get_local_id(0)] = get_global_id(0);  // copy_too_soon
  if (!wrong) barrier(LOCAL);
  event_t event = async_work_group_copy(out + 16 * get_group_id(0), tile, 16, 0);  // copy_too_soon
  wait_group_events(1, &event);
}

__kernel void divides(__global int* values, int wrong) {
  int i = get_global_id(0);
  values[i] = ((int2)(100) % (int2)(7, values[i] + 1 - wrong)).y + 100 / (i + 1);  // divides
}

__kernel void unfilled_tile(__global int* out, int wrong) {
  __local uchar tile[16];
  int lane = get_local_id(0);
  if (lane < 16 - wrong) tile[lane] = lane;
  barrier(LOCAL);
  out[get_global_id(0)] = tile[15 - lane];  // unfilled_tile
}

__kernel void scatter(__global int* to, __global const int* places, int count) {
  if (get_global_id(0) < count) to[places[get_global_id(0)]] = 1;
}

__kernel void consume(__global int* out, __global const int* in) { out[get_global_id(0)] = in[get_global_id(0)] + 1; }

__kernel void ratio(__global float* out, __global const int* in) { out[get_global_id(0)] = 1.0f / (in[get_global_id(0)] - 5); }

__kernel void halve(__global float* values) { values[get_global_id(0)] *= 0.5f; }

// The loop can go round without its barrier, and the condition looks as if it differed within the group.
__kernel void tree_in_branch(__global int* values, int wrong) {
  __local int tile[16];
  int lane = get_local_id(0);
  tile[lane] = values[get_global_id(0)];
  barrier(LOCAL);
  for (int reach = 8; reach > 0; reach /= 2) {
    if (lane < reach || !wrong) {
      if (lane < reach) tile[lane] += tile[lane + reach];
      barrier(LOCAL);  // tree_in_branch
    }
  }
  values[get_global_id(0)] = tile[lane];
}

void add_float(volatile __global float* sum, float value) {
  union { uint bits; float number; } seen, next;
  do {
    seen.number = *sum;
    next.number = seen.number + value;
  } while (atomic_cmpxchg((volatile __global uint*)sum, seen.bits, next.bits) != seen.bits);
}

// The plain read in add_float is no race, and its loop is no lock that would excuse what follows.
__kernel void after_swap_loop(__global float* sum, __global int* out, int wrong) {
  int i = get_global_id(0);
  add_float(sum, i);
  out[i >> wrong] = i;  // after_swap_loop
}

__kernel void total_too_soon(__global int* out, int wrong) {
  __local int total;
  if (get_local_id(0) == 0) atomic_xchg(&total, 0);
  barrier(LOCAL);
  atomic_add(&total, 2);  // total_too_soon
  if (!wrong) barrier(LOCAL);
  if (get_local_id(0) == 0) out[get_group_id(0)] = total;  // total_too_soon
}

__kernel void listed_events(__global int* out, __global const int* in, int wrong) {
  __local int first[16], second[16];
  event_t events[2] = {async_work_group_copy(first, in, 16, 0),
                       async_work_group_copy(second, in + 16, 16, 0)};  // listed_events
  wait_group_events(2 - wrong, events);
  out[get_global_id(0)] = first[get_local_id(0)] + second[get_local_id(0)];  // listed_events
}

typedef struct { char tag; int value; } Padded;

// A copy carries unwritten bytes along, and a value that is never used does no harm.
__kernel void moved_padding(__global int* out, int wrong) {
  __local Padded made[16], moved[16];
  int lane = get_local_id(0);
  made[lane].tag = 1;
  if (lane < 10) made[lane].value = lane;
  barrier(LOCAL);
  moved[lane] = made[15 - lane];
  int value = moved[lane].value;  // moved_padding
  if (15 - lane < 10 + wrong) out[get_global_id(0)] = value;
}

__kernel void copy(__global int* to, __global const int* from) { to[get_global_id(0)] = from[get_global_id(0)]; }
