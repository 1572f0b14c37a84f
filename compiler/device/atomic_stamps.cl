// This module keeps the stamp that stands for all the atomics on a granule. Only a kernel with atomics has one.

// The stamp has these flags in place of a hash.
#define __CLV_ATOMIC_WRITES 1u
#define __CLV_ATOMIC_IS_NARROW 2u
#define __CLV_MANY_GROUPS 4u  // Atomics of several groups have written here.

// Of several atomics that nothing orders, the stamp is not the first work-item's if that can be helped, since that is
// the one which tends to read the result.
__CLV_INLINE ulong __clv_next_atomic_stamp(ulong known, __clv_access me) {
  if (known == 0) return me.stamp;
  bool known_writes = __clv_has(__clv_hash_in(known), __CLV_ATOMIC_WRITES);
  if (known_writes != __clv_has(me.flags, __CLV_WRITE)) return known_writes ? known : me.stamp;
  if (__clv_has(__clv_hash_in(known), __CLV_MANY_GROUPS)) return known;
  if (!__clv_in_my_group(known, me)) return me.stamp | __clv_as_hash(__CLV_MANY_GROUPS);
  return !__clv_since_my_barrier(known, me) || __clv_item_in(known, me) == me.group_first ? me.stamp : known;
}

// A stamp whose clock is full names no work-item, only another group.
__CLV_INLINE void __clv_meet_other_groups(ulong atomics, __clv_access me) {
  __clv_note_unless_ordered(__clv_in_my_group(atomics, me) ? atomics | __CLV_STAMP_CLOCK_MASK : atomics, __CLV_OTHER_GROUP, me);
}

// Two atomics race if one writes and the scope of either leaves out the other's work-item.
__CLV_INLINE void __clv_check_scopes(ulong known, __clv_access me) {
  uint either = __clv_hash_in(known | me.stamp);
  if (known == 0 || !__clv_has(either, __CLV_ATOMIC_IS_NARROW) || !__clv_has(either, __CLV_ATOMIC_WRITES)) return;
  if (__clv_has(either, __CLV_MANY_GROUPS) || !__clv_in_my_group(known, me)) __clv_meet_other_groups(known, me);
  else if (__clv_could_be_parted(known, me)) __clv_note_unless_ordered(known, __CLV_IN_SMALLER_GROUPS, me);
}

__CLV_INLINE void __clv_add_atomic(volatile __global ulong* place, __clv_access me) {
  ulong known = *place;
  ulong next = __clv_next_atomic_stamp(known, me);
  if (next != known) {
    // Work-items that arrive at once must not hide each other's groups, so the loser tries once more.
    ulong replaced = __clv_replace(place, known, next);
    if (replaced != known) __clv_replace(place, replaced, __clv_next_atomic_stamp(replaced, me));
    known = replaced;
  }
  __clv_check_scopes(known, me);
}

// A plain access calls this.
__CLV_INLINE void __clv_meet_atomics(ulong atomics, __clv_access me) {
  if (!__clv_has(me.flags, __CLV_WRITE) && !__clv_has(__clv_hash_in(atomics), __CLV_ATOMIC_WRITES)) return;
  if (__clv_has(__clv_hash_in(atomics), __CLV_MANY_GROUPS)) __clv_meet_other_groups(atomics, me);
  else __clv_meet(atomics, me);
}
