// This module finds data races. It keeps the stamps of each granule, and stamps.cl judges the pairs.

#define __CLV_WRITER 0
#define __CLV_FIRST_READER 1
#define __CLV_ATOMICS 2

// From the top, the word of the second reader holds slot + 1, how it stands to the first reader, and the low bits of
// the work-item's number.
#define __CLV_READER_ITEM_MASK ((1u << __CLV_READER_ITEM_BITS) - 1)
#define __CLV_READER_SLOT_SHIFT (__CLV_READER_ITEM_BITS + 2)
#define __clv_relation_in(reader) ((reader) >> __CLV_READER_ITEM_BITS & 3)

// A work-item calls this at each barrier. When the count is used up, this work-item stops looking for races.
__CLV_INLINE void __clv_advance_clock(__CLV_CONTEXT, uint slot, bool fences_local, bool fences_global) {
  __clv->clock[0] += (ulong)fences_local << __clv->item_bits;
  __clv->clock[1] += (ulong)fences_global << __clv->item_bits;
  __clv->race_state |= __CLV_HAS_OBSERVED;  // Another work-item may have passed a result on.
  if (__clv_unlikely((__clv->clock[0] | __clv->clock[1]) > __CLV_STAMP_CLOCK_MASK)) {
    __clv_record_lowest(__clv->report, slot, __CLV_KIND_TOO_MANY_BARRIERS, 0, __clv->item, 0, 0);
  }
}

__CLV_INLINE uint __clv_second_reader(ulong stamp, uint relation, __clv_access me) {
  return (__clv_slot_in(stamp) + 1) << __CLV_READER_SLOT_SHIFT | relation << __CLV_READER_ITEM_BITS |
         (__clv_item_in(stamp, me) & __CLV_READER_ITEM_MASK);
}

// A granule keeps its first reader and one more, so that a writer who is one of them still meets the other. The
// first stays in one group for good, and gives way to a reader of that group behind a later barrier.
__CLV_INLINE void __clv_add_reader(volatile __global ulong* first, volatile __global uint* second, __clv_access me) {
  ulong seen = *first;
  if (__clv_clock_in(seen ^ me.stamp) == 0) return;
  uint relation = __clv_relation_to(seen, me);
  if (relation < __CLV_SAME_GROUP) {
    uint known = seen == 0 ? 0 : *second;
    if (__clv_relation_in(known) != __CLV_OTHER_GROUP) {
      // Smaller groups would have no barrier between these readers and me, so one of them is kept.
      uint kept = known & ~(3u << __CLV_READER_ITEM_BITS);
      if (kept != 0) kept |= __CLV_IN_SMALLER_GROUPS << __CLV_READER_ITEM_BITS;
      if (relation == __CLV_IN_SMALLER_GROUPS) kept = __clv_second_reader(seen, relation, me);
      if (kept != known) *second = kept;
    }
    ulong replaced = __clv_replace(first, seen, me.stamp);
    if (replaced == seen) return;
    relation = __clv_in_my_group(replaced, me) ? __CLV_SAME_GROUP : __CLV_OTHER_GROUP;
  }
  if (__clv_relation_in(*second) < relation) *second = __clv_second_reader(me.stamp, relation, me);
}

__CLV_INLINE void __clv_meet_readers(ulong first, volatile __global uint* second, __clv_access me) {
  if (first == 0) return;
  __clv_meet(first, me);
  uint known = *second;
  if (known == 0 || !__clv_in_my_group(first, me)) return;
  ulong stamp = (ulong)(known >> __CLV_READER_SLOT_SHIFT) << __CLV_STAMP_SLOT_SHIFT;
  uint low_bits = known & __CLV_READER_ITEM_MASK;
  uint relation = __clv_relation_in(known);
  if (relation == __CLV_OTHER_GROUP) {
    stamp |= me.item_bits <= __CLV_READER_ITEM_BITS ? low_bits : __CLV_STAMP_CLOCK_MASK;
  } else {
    stamp |= me.group_first + ((low_bits - me.group_first) & __CLV_READER_ITEM_MASK);
    bool is_concurrent = relation == __CLV_SAME_GROUP && __clv_since_my_barrier(first, me) && !__clv_is_mine(stamp, me);
    if (!is_concurrent) relation = __clv_could_be_parted(stamp, me) ? __CLV_IN_SMALLER_GROUPS : __CLV_ORDERED;
  }
  __clv_note_unless_ordered(stamp, relation, me);
}

// An async copy leaves the stamps of its own group alone. They conflict with other groups just as well, and
// __clv_find_own_access needs them.
__CLV_INLINE bool __clv_copy_yields_to(ulong stamp, __clv_access me) {
  return __clv_has(me.flags, __CLV_BY_GROUP) && stamp != 0 && __clv_in_my_group(stamp, me);
}

// Each side leaves its stamp before it reads the other's, so of two that collide one sees the other.
__CLV_INLINE void __clv_stamp_granule(volatile __global ulong* stamps, volatile __global uint* second, __clv_access me) {
  bool writes = __clv_has(me.flags, __CLV_WRITE);
  bool is_plain = !__clv_has(me.flags, __CLV_ATOMIC);
#if __CLV_HAS_ATOMIC_STAMPS
  if (!is_plain) __clv_add_atomic(stamps + __CLV_ATOMICS, me);
#endif
  if (is_plain && !writes) __clv_add_reader(stamps + __CLV_FIRST_READER, second, me);
  ulong writer = stamps[__CLV_WRITER];
  if (is_plain && writes && writer != me.stamp && !__clv_copy_yields_to(writer, me)) {
    writer = __clv_exchange(stamps + __CLV_WRITER, writer, me.stamp);
  }

  __clv_meet(writer, me);
  if (writes) __clv_meet_readers(stamps[__CLV_FIRST_READER], second, me);
#if __CLV_HAS_ATOMIC_STAMPS
  if (is_plain) __clv_meet_atomics(stamps[__CLV_ATOMICS], me);
#endif
}

__CLV_OUTLINE void __clv_stamp_granules(__global uint* report, ulong item, uint object, ulong offset, __global ulong* stamps,
                                        __global uint* readers, uint count, ulong stamp, uint flags, uint group_first,
                                        uint group_size, uint item_bits) {
  __clv_conflicts conflicts;
  __clv_access me = {stamp, flags, group_first, group_size, item_bits, &conflicts};
  bool in_any_group = __clv_is_made_at_any_group_size(flags, __clv_item_in(stamp, me) == group_first);
  me.flags &= ~__CLV_ANY_GROUP_SIZE;
  if (in_any_group && __clv_has(flags, __CLV_DRIVER_PICKS_GROUPS)) me.flags |= __CLV_ANY_GROUP_SIZE;
  for (uint i = 0; i < count; i++) {
    conflicts.count = 0;
    __clv_stamp_granule(stamps + __CLV_STAMPS_PER_GRANULE * i, readers + i, me);
    for (uint k = 0; k < conflicts.count; k++) {
      __clv_report_race(report, item, object, offset, stamp, me.flags, conflicts.stamps[k], conflicts.relations[k]);
    }
  }
}

// The hash of a plain read is 0, and that of a plain write never is.
__CLV_INLINE ulong __clv_kind_of_stamp(uint flags, uint hash) {
#if __CLV_HAS_ATOMIC_STAMPS
  if (__clv_has(flags, __CLV_ATOMIC)) {
    uint kind = __clv_has(flags, __CLV_WRITE) * __CLV_ATOMIC_WRITES | __clv_has(flags, __CLV_GROUP_SCOPE) * __CLV_ATOMIC_IS_NARROW;
    return 1UL << __CLV_STAMP_ATOMIC_SHIFT | __clv_as_hash(kind);
  }
#endif
  return __clv_has(flags, __CLV_WRITE) ? __clv_as_hash(hash % 251 + 1) : 0;
}

__CLV_INLINE ulong __clv_clock_for(__CLV_CONTEXT, __clv_object object) {
  return __clv_space(object) == __CLV_SPACE_LOCAL ? __clv->clock[0] : __clv->clock[1];
}

__CLV_INLINE void __clv_check_race(__CLV_CONTEXT, uint slot, __clv_object object, ulong address, uint width, uint flags, uint hash) {
  ulong offset = address - object.base;
  ulong inside = offset - object.window_begin;
  if (inside >= object.window_size) return;
  ulong clock = __clv_clock_for(__clv, object);
  if (clock > __CLV_STAMP_CLOCK_MASK) return;
  if (__clv_has(flags, __CLV_BY_GROUP)) clock = __clv->group_first;
  ulong end = inside + width < object.window_size ? inside + width : object.window_size;
  ulong first = inside >> object.granule_shift;
  uint count = (uint)(((end - 1) >> object.granule_shift) - first) + 1;
  __clv_stamp_granules(__clv->report, __clv->item, __clv_number(object), offset, object.stamps + __CLV_STAMPS_PER_GRANULE * first,
                       object.readers + first, count, __clv_stamp(slot) | __clv_kind_of_stamp(flags, hash) | clock,
                       flags | __clv->race_state, __clv->group_first, __clv->group_size, __clv->item_bits);
}

// Each work-item checks a share of a copy's elements against other groups.
__CLV_INLINE void __clv_check_copy_race(__CLV_CONTEXT, uint slot, __clv_object object, ulong address, uint width, uint flags) {
  if (__clv_space(object) == __CLV_SPACE_LOCAL) return;
  __clv_check_race(__clv, slot, object, address, width, flags | __CLV_BY_GROUP | __clv_roles_of(slot), (uint)__clv->group);
}

// Any work-item may be the one that copies, so my own access with no barrier since is a race. A read of global memory
// does not count: a kernel that works in place has used the value by then, and mostly fences only local memory.
__CLV_INLINE void __clv_find_own_access(__CLV_CONTEXT, uint slot, __clv_object object, ulong address, ulong count, ulong pitch,
                                        uint element, bool copy_writes) {
  if (object.window_size == 0 || __clv->group_size == 1) return;
  ulong clock = __clv_clock_for(__clv, object);
  bool reads_count = copy_writes && __clv_space(object) == __CLV_SPACE_LOCAL;
  for (ulong i = 0; i < count; i++) {
    for (uint part = 0; part < element; part += 1u << object.granule_shift) {
      ulong offset = address - object.base + i * pitch + part;
      ulong inside = offset - object.window_begin;
      if (inside >= object.window_size) continue;
      __global ulong* stamps = object.stamps + __CLV_STAMPS_PER_GRANULE * (inside >> object.granule_shift);
      ulong mine = stamps[__CLV_WRITER];
      if (__clv_clock_in(mine) != clock && reads_count) mine = stamps[__CLV_FIRST_READER];
#if __CLV_HAS_ATOMIC_STAMPS
      bool atomics_count = reads_count || __clv_has(__clv_hash_in(stamps[__CLV_ATOMICS]), __CLV_ATOMIC_WRITES);
      if (__clv_clock_in(mine) != clock && atomics_count) mine = stamps[__CLV_ATOMICS];
#endif
      if (__clv_clock_in(mine) != clock) continue;
      __clv_report_race(__clv->report, __clv->item, __clv_number(object), offset, __clv_stamp(slot), 0,
                        mine, __CLV_SAME_GROUP);
      return;
    }
  }
}

__CLV_OUTLINE uint __clv_hash_bytes(const __private uchar* value, uint width) {
  uint hash = 0;
  for (uint i = 0; i < width; i++) hash = hash * 33 + value[i];
  return hash;
}

__CLV_INLINE uint __clv_hash(const __private uchar* value, uint width) {
  return width == 4 ? ((value[0] * 33u + value[1]) * 33 + value[2]) * 33 + value[3] : __clv_hash_bytes(value, width);
}
