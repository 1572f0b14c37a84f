// This module says whether a stamped access is ordered with mine, and reports the pair if it is not. twin_abi.hpp
// describes the stamps.

// These flags say how an access touches memory.
#define __CLV_READ 0u
#define __CLV_WRITE 1u
#define __CLV_ATOMIC 2u
#define __CLV_GROUP_SCOPE 4u  // The atomic's scope is no wider than the work-group.
#define __CLV_BY_GROUP 8u     // An async copy is dated before the group's first access, so it meets only other groups.

// These flags are the roles of a site. analysis/race_roles.hpp describes them.
#define __CLV_ACQUIRED 0x10u
#define __CLV_RELEASED 0x20u
#define __CLV_GUESSES 0x40u
#define __CLV_POLLS 0x80u
#define __CLV_SIGNALS 0x100u
#define __CLV_ANY_GROUP_SIZE 0x200u
#define __CLV_ANY_GROUP_SIZE_IF_FIRST 0x400u

// These flags are a work-item's race_state.
#define __CLV_HAS_OBSERVED 0x1000u         // The work-item may have learnt the result of an atomic.
#define __CLV_ATOMICS_SPAN_GROUPS 0x2000u  // The kernel uses the result of an atomic that other groups can reach.
#define __CLV_DRIVER_PICKS_GROUPS 0x4000u

// These values say how another access stands to mine.
#define __CLV_ORDERED 0u
#define __CLV_IN_SMALLER_GROUPS 1u  // A barrier orders the two, but would not under another legal local size.
#define __CLV_SAME_GROUP 2u
#define __CLV_OTHER_GROUP 3u

#if __CLV_BY_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define __clv_exchange(place, seen, stamp) atom_xchg(place, stamp)
#define __clv_replace(place, seen, stamp) atom_cmpxchg(place, seen, stamp)
#else
// Two threads would have to collide within nanoseconds for a stamp to be lost, and a lost stamp is never a false alarm.
// Work-items that run as the lanes of one vector do collide, and all but one find that on reading back.
__CLV_INLINE ulong __clv_exchange(volatile __global ulong* place, ulong seen, ulong stamp) {
  *place = stamp;
  ulong now = *place;
  return now == stamp ? seen : now;
}
#define __clv_replace __clv_exchange
#endif


#define __clv_stamp(slot) ((ulong)((slot) + 1) << __CLV_STAMP_SLOT_SHIFT)
#define __clv_slot_in(stamp) ((uint)((stamp) >> __CLV_STAMP_SLOT_SHIFT) - 1)
#define __clv_is_atomic(stamp) (((stamp) >> __CLV_STAMP_ATOMIC_SHIFT & 1) != 0)
#define __clv_hash_in(stamp) ((uchar)((stamp) >> __CLV_STAMP_HASH_SHIFT))
#define __clv_as_hash(value) ((ulong)(value) << __CLV_STAMP_HASH_SHIFT)
#define __clv_clock_in(stamp) ((stamp) & __CLV_STAMP_CLOCK_MASK)
#define __clv_has(flags, any_of) (((flags) & (any_of)) != 0)

// The pass defines this function once it knows every slot.
__CLV_INLINE uint __clv_roles_of(uint slot);

// The conflicts of a granule are reported from one place, because some compilers inline every call.
#define __CLV_MAX_CONFLICTS 4  // a writer, two readers and the atomics
typedef struct {
  ulong stamps[__CLV_MAX_CONFLICTS];
  uint relations[__CLV_MAX_CONFLICTS];
  uint count;
} __clv_conflicts;

// This describes the access that is being checked.
typedef struct {
  ulong stamp;
  uint flags;
  uint group_first;
  uint group_size;
  uint item_bits;
  __private __clv_conflicts* conflicts;
} __clv_access;

__CLV_INLINE uint __clv_item_in(ulong stamp, __clv_access me) { return (uint)(stamp & ((1UL << me.item_bits) - 1)); }
__CLV_INLINE bool __clv_is_mine(ulong stamp, __clv_access me) { return __clv_item_in(stamp ^ me.stamp, me) == 0; }
__CLV_INLINE bool __clv_in_my_group(ulong stamp, __clv_access me) { return __clv_item_in(stamp, me) - me.group_first < me.group_size; }
__CLV_INLINE bool __clv_since_my_barrier(ulong stamp, __clv_access me) { return __clv_clock_in(stamp ^ me.stamp) >> me.item_bits == 0; }

__CLV_INLINE bool __clv_is_made_at_any_group_size(uint roles, bool is_first_of_group) {
  return __clv_has(roles, __CLV_ANY_GROUP_SIZE) | (__clv_has(roles, __CLV_ANY_GROUP_SIZE_IF_FIRST) & is_first_of_group);
}

// The stamp is of my group. Says whether both accesses would also be made if each work-item were a group by itself.
__CLV_INLINE bool __clv_could_be_parted(ulong stamp, __clv_access me) {
  if (!__clv_has(me.flags, __CLV_ANY_GROUP_SIZE) || __clv_is_mine(stamp, me)) return false;
  return __clv_is_made_at_any_group_size(__clv_roles_of(__clv_slot_in(stamp)), __clv_item_in(stamp, me) == me.group_first);
}

__CLV_INLINE uint __clv_relation_to(ulong stamp, __clv_access me) {
  if (stamp == 0 || __clv_is_mine(stamp, me)) return __CLV_ORDERED;
  if (!__clv_in_my_group(stamp, me)) return __CLV_OTHER_GROUP;
  if (__clv_since_my_barrier(stamp, me)) return __CLV_SAME_GROUP;
  return __clv_could_be_parted(stamp, me) ? __CLV_IN_SMALLER_GROUPS : __CLV_ORDERED;
}

// Atomics can order two accesses only if a release follows the one and the other hangs on an atomic's result. The
// access that comes second in time mostly notices the conflict, but an atomic is stamped after it has taken effect.
__CLV_INLINE bool __clv_atomics_may_order(uint mine, uint theirs, uint relation) {
  if (relation != __CLV_SAME_GROUP && !__clv_has(mine, __CLV_ATOMICS_SPAN_GROUPS)) return false;
  if (__clv_has(mine, __CLV_ACQUIRED) && __clv_has(mine, __CLV_HAS_OBSERVED) && __clv_has(theirs, __CLV_RELEASED)) return true;
  if (__clv_has(theirs, __CLV_ACQUIRED) && __clv_has(mine, __CLV_RELEASED | __CLV_ATOMIC)) return true;
  // OpenCL C 1.x has no atomic load or store, so a flag is often read or set with a plain access.
  if (__clv_has(mine, __CLV_POLLS | __CLV_GUESSES) && __clv_has(theirs, __CLV_SIGNALS)) return true;
  return __clv_has(theirs, __CLV_POLLS | __CLV_GUESSES) && __clv_has(mine, __CLV_SIGNALS);
}

__CLV_COLD void __clv_report_race(__global uint* report, ulong item, uint object, ulong offset, ulong stamp,
                                  uint mine, ulong other, uint relation) {
  uint theirs = __clv_roles_of(__clv_slot_in(other));
  if (__clv_has(mine, __CLV_GUESSES) && __clv_is_atomic(other)) return;
  if (__clv_has(theirs, __CLV_GUESSES) && __clv_is_atomic(stamp)) return;

  uint kind = __CLV_KIND_RACE;
  bool both_store = !__clv_is_atomic(stamp | other) && __clv_hash_in(stamp) != 0;
  if (both_store && __clv_hash_in(stamp) == __clv_hash_in(other)) kind = __CLV_KIND_SAME_VALUE_RACE;
  if (__clv_atomics_may_order(mine, theirs, relation)) kind = __CLV_KIND_SYNCHRONIZED_RACE;
  if (relation == __CLV_IN_SMALLER_GROUPS) other |= __clv_as_hash(__CLV_NEEDS_SMALLER_GROUPS);
  __clv_record_lowest(report, __clv_slot_in(stamp), kind, object, item, offset, other);
}

__CLV_INLINE void __clv_note_unless_ordered(ulong other, uint relation, __clv_access me) {
  if (__clv_likely(relation == __CLV_ORDERED)) return;
  me.conflicts->stamps[me.conflicts->count] = other;
  me.conflicts->relations[me.conflicts->count++] = relation;
}

__CLV_INLINE void __clv_meet(ulong other, __clv_access me) { __clv_note_unless_ordered(other, __clv_relation_to(other, me), me); }
