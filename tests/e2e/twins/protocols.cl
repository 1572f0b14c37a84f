// Each kernel orders plain accesses by atomics. A work-item that waits is alone in its group, or never has to wait.
#define GLOBAL CLK_GLOBAL_MEM_FENCE
#define LOCAL CLK_LOCAL_MEM_FENCE

__kernel void swap_lock(volatile __global int* lock, volatile __global int* sum) {
  while (atomic_xchg(lock, 1) != 0) {}
  mem_fence(GLOBAL);
  *sum += get_global_id(0);
  mem_fence(GLOBAL);
  atomic_xchg(lock, 0);
}

__kernel void lock_with_plain_release(volatile __global int* lock, volatile __global int* sum) {
  for (bool done = false; !done;) {
    if (*lock == 0 && atomic_cmpxchg(lock, 0, 7) == 0) {
      *sum += get_global_id(0);
      mem_fence(GLOBAL);
      *lock = 0;
      done = true;
    }
  }
}

typedef struct {
  int next, serving;
} Tickets;

void enter(volatile __global Tickets* tickets) {
  int mine = atomic_inc(&tickets->next);
again:
  if (atomic_add(&tickets->serving, 0) != mine) goto again;
}

__kernel void ticket_lock(volatile __global Tickets* tickets, volatile __global int* sum) {
  enter(tickets);
  *sum += get_global_id(0);
  mem_fence(GLOBAL);
  atomic_inc(&tickets->serving);
}

__kernel void bit_lock(volatile __global uint* locks, volatile __global int* sums) {
  uint bit = get_global_id(0) % 2;
  while (atomic_or(locks, 1 << bit) >> bit & 1) {}
  sums[bit] += 1;
  mem_fence(GLOBAL);
  atomic_and(locks, ~(1 << bit));
}

__kernel void semaphore(volatile __global int* taken, volatile __global int* sum) {
  while (atomic_inc(taken) != 0) atomic_dec(taken);
  *sum += 1;
  mem_fence(GLOBAL);
  atomic_dec(taken);
}

// The first work-item takes the lock for its whole group.
__kernel void group_lock(volatile __global int* lock, volatile __global int* sums) {
  if (get_local_id(0) == 0) {
    while (atomic_cmpxchg(lock, 0, 1) != 0) {}
  }
  barrier(GLOBAL);
  sums[get_local_id(0)] += 1;
  barrier(GLOBAL);
  if (get_local_id(0) == 0) atomic_xchg(lock, 0);
}

__kernel void published_list(volatile __global int* head, volatile __global int* payloads) {
  int node = get_global_id(0) + 1;
  payloads[node] = node;
  mem_fence(GLOBAL);
  int earlier = atomic_xchg(head, node);
  if (earlier != 0) atomic_add(&head[1], payloads[earlier]);
}

// Of two siblings, the one that comes second merges them and goes on up the tree.
__kernel void second_sibling(volatile __global int* visits, volatile __global int* sums) {
  int node = get_global_size(0) + get_global_id(0);
  sums[node] = 1;
  for (node /= 2; node > 0; node /= 2) {
    mem_fence(GLOBAL);
    if (atomic_inc(&visits[node]) == 0) return;
    sums[node] = sums[2 * node] + sums[2 * node + 1];
  }
}

// Groups are numbered in the order in which they start, so the one before is running or done.
__kernel void look_back(volatile __global int* flags, volatile __global int* sums) {
  int turn = atomic_inc(&flags[0]) + 1;
  while (turn > 1 && flags[turn - 1] == 0) {}
  sums[turn] = sums[turn - 1] + 1;
  mem_fence(GLOBAL);
  atomic_xchg(&flags[turn], 1);
}

__kernel void last_in_group(volatile __global int* unused, volatile __global int* sums) {
  volatile __local int arrived, parts[4];
  if (get_local_id(0) == 0) arrived = 0;
  barrier(LOCAL);
  parts[get_local_id(0)] = 1;
  mem_fence(LOCAL);
  if (atomic_inc(&arrived) == 3) sums[get_group_id(0)] = parts[0] + parts[1] + parts[2] + parts[3];
}

// These use atomics too, and still race.

__kernel void cleared_by_a_counter(volatile __global int* count, volatile __global int* sums) {
  __local int tally;
  if (get_local_id(0) == 0) tally = 0;  // cleared_by_a_counter
  int slot = atomic_inc(&tally);        // cleared_by_a_counter
  barrier(LOCAL);
  sums[get_global_id(0)] = slot & 0;
}

__kernel void slots_two_wide(volatile __global int* count, volatile __global int* sums) {
  int slot = atomic_inc(count);
  sums[slot] = 1;      // slots_two_wide
  sums[slot + 1] = 2;  // slots_two_wide
}

__kernel void update_after_unlock(volatile __global int* lock, volatile __global int* sum) {
  while (atomic_xchg(lock, 1) != 0) {}
  atomic_xchg(lock, 0);
  *sum += get_global_id(0) + 1;  // update_after_unlock
}
