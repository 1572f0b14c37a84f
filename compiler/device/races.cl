// This module finds data races. twin_abi.hpp describes the stamps.

#define __CLV_READ 0u
#define __CLV_WRITE 1u
#define __CLV_ATOMIC 2u
#define __CLV_BY_GROUP 4u  // an async copy; it is dated before the group's first access, and so meets only other groups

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

#define __clv_packed_local_size() (__clv_full_size(0) | (ulong)__clv_full_size(1) << 16 | (ulong)__clv_full_size(2) << 32)

#define __CLV_OTHER_GROUP (1u << __CLV_READER_ITEM_BITS)
#define __CLV_READER_SLOT_SHIFT (__CLV_READER_ITEM_BITS + 1)
#define __CLV_MANY_GROUPS 255  // in place of a hash: atomics of several groups have written here
#define __clv_stamp(slot) ((ulong)((slot) + 1) << __CLV_STAMP_SLOT_SHIFT)
#define __clv_is_atomic(stamp) (((stamp) >> __CLV_STAMP_ATOMIC_SHIFT & 1) != 0)
#define __clv_hash_in(stamp) ((uchar)((stamp) >> __CLV_STAMP_HASH_SHIFT))

// This says who is making an access.
typedef struct {
  ulong clock;
  uint group_first;
  uint group_size;
  uint item_bits;
} __clv_actor;

// A work-item calls this at each barrier. When the count is used up, this work-item stops looking for races.
__CLV_INLINE void __clv_advance_clock(__CLV_CONTEXT, uint slot, bool fences_local, bool fences_global) {
  if (fences_local) __clv->clock[0] += 1UL << __clv->item_bits;
  if (fences_global) __clv->clock[1] += 1UL << __clv->item_bits;
  if (__clv_unlikely((__clv->clock[0] | __clv->clock[1]) > __CLV_STAMP_CLOCK_MASK)) {
    __clv_record_lowest(__clv->report, slot, __CLV_KIND_TOO_MANY_BARRIERS, 0, __clv->item, 0, 0);
  }
}

__CLV_INLINE uint __clv_item_in(ulong stamp, __clv_actor me) { return (uint)(stamp & ((1UL << me.item_bits) - 1)); }
__CLV_INLINE bool __clv_in_my_group(ulong stamp, __clv_actor me) { return __clv_item_in(stamp, me) - me.group_first < me.group_size; }
__CLV_INLINE bool __clv_since_my_barrier(ulong stamp, __clv_actor me) {
  return ((stamp & __CLV_STAMP_CLOCK_MASK) ^ me.clock) >> me.item_bits == 0;
}

// Says whether nothing orders the stamped access with mine.
__CLV_INLINE bool __clv_unordered(ulong stamp, __clv_actor me) {
  if (stamp == 0 || (stamp & __CLV_STAMP_CLOCK_MASK) == me.clock) return false;
  return !__clv_in_my_group(stamp, me) || __clv_since_my_barrier(stamp, me);
}

// A granule keeps its first reader and one more, so that a writer who is one of them still meets the other. The
// first stays in one group for good. The second is of that group and since the same barrier, or of another group.
__CLV_INLINE void __clv_add_reader(volatile __global ulong* first, volatile __global uint* second, ulong stamp, __clv_actor me) {
  ulong seen = *first;
  if ((seen & __CLV_STAMP_CLOCK_MASK) == me.clock) return;
  if (!__clv_unordered(seen, me)) {
    if (seen != 0 && (*second & __CLV_OTHER_GROUP) == 0) *second = 0;
    ulong replaced = __clv_replace(first, seen, stamp);
    if (replaced == seen) return;
    seen = replaced;
  }
  uint other = __clv_in_my_group(seen, me) ? 0 : __CLV_OTHER_GROUP;
  uint known = *second;
  if (known != 0 && (known & __CLV_OTHER_GROUP) >= other) return;
  uint slot_and_one = (uint)(stamp >> __CLV_STAMP_SLOT_SHIFT);
  *second = slot_and_one << __CLV_READER_SLOT_SHIFT | other | (__clv_item_in(stamp, me) & (__CLV_OTHER_GROUP - 1));
}

// Gives the stamp of a reader that nothing orders with this work-item, or 0.
__CLV_INLINE ulong __clv_conflicting_reader(ulong first, volatile __global uint* second, __clv_actor me) {
  if (first == 0) return 0;
  if (__clv_unordered(first, me)) return first;
  uint known = *second;
  if (known == 0) return 0;
  ulong stamp = (ulong)(known >> __CLV_READER_SLOT_SHIFT) << __CLV_STAMP_SLOT_SHIFT;
  uint low_bits = known & (__CLV_OTHER_GROUP - 1);
  if ((known & __CLV_OTHER_GROUP) != 0) return stamp | (me.item_bits <= __CLV_READER_ITEM_BITS ? low_bits : __CLV_STAMP_CLOCK_MASK);
  uint item = me.group_first + ((low_bits - me.group_first) & (__CLV_OTHER_GROUP - 1));
  return __clv_since_my_barrier(first, me) && item != __clv_item_in(me.clock, me) ? stamp | item : 0;
}

// Gives the stamp that a plain access conflicts with, given the last writer's, or else 0.
__CLV_INLINE ulong __clv_conflicting_writer(ulong writer, __clv_actor me) {
  if (__clv_unordered(writer, me)) return writer;
  return __clv_hash_in(writer) == __CLV_MANY_GROUPS ? writer | __CLV_STAMP_CLOCK_MASK : 0;
}

// Each side leaves its stamp before it reads the other's, so of two that collide one sees the other.
__CLV_INLINE ulong __clv_conflict_of_read(volatile __global ulong* stamps, volatile __global uint* second, ulong stamp, __clv_actor me) {
  __clv_add_reader(stamps + 1, second, stamp, me);
  ulong writer = stamps[0];
  return __clv_hash_in(writer) == 0 ? 0 : __clv_conflicting_writer(writer, me);
}

__CLV_INLINE ulong __clv_conflict_of_write(volatile __global ulong* stamps, volatile __global uint* second, ulong stamp, __clv_actor me) {
  ulong writer = stamps[0];
  if (writer != stamp) writer = __clv_exchange(stamps, writer, stamp);
  ulong conflict = __clv_conflicting_writer(writer, me);
  return conflict != 0 ? conflict : __clv_conflicting_reader(stamps[1], second, me);
}

// It takes the writer's place while that is free, where a plain write meets it and nothing else does.
__CLV_INLINE ulong __clv_conflict_of_atomic_read(volatile __global ulong* stamps, ulong stamp, __clv_actor me) {
  ulong writer = stamps[0];
  if (writer == 0) writer = __clv_replace(stamps, 0UL, stamp);
  return !__clv_is_atomic(writer) && __clv_unordered(writer, me) ? writer : 0;
}

// One stamp stands for all the atomics that nothing orders. It is not the first work-item's if that can be helped,
// since that is the one which tends to read the result.
__CLV_INLINE ulong __clv_conflict_of_atomic_write(volatile __global ulong* stamps, volatile __global uint* second, ulong stamp,
                                               __clv_actor me) {
  ulong writer = stamps[0];
  if (!__clv_is_atomic(writer) || __clv_hash_in(writer) == 0) {
    writer = __clv_exchange(stamps, writer, stamp);
    if (!__clv_is_atomic(writer) && __clv_unordered(writer, me)) return writer;
  } else if (writer != stamp && __clv_hash_in(writer) != __CLV_MANY_GROUPS) {
    if (!__clv_in_my_group(writer, me)) __clv_exchange(stamps, writer, stamp | (ulong)__CLV_MANY_GROUPS << __CLV_STAMP_HASH_SHIFT);
    else if (!__clv_unordered(writer, me) || __clv_item_in(writer, me) == me.group_first) __clv_exchange(stamps, writer, stamp);
  }
  return __clv_conflicting_reader(stamps[1], second, me);
}

__CLV_COLD void __clv_report_race(__global uint* report, ulong item, uint object, ulong offset, ulong stamp, ulong conflict,
                                  bool both_write, ulong local_size) {
  bool same = both_write && !__clv_is_atomic(stamp | conflict) && __clv_hash_in(stamp) == __clv_hash_in(conflict);
  uint slot = (uint)(stamp >> __CLV_STAMP_SLOT_SHIFT) - 1;
  report[__CLV_LOCAL_SIZE_WORD] = local_size & 0xffff;
  report[__CLV_LOCAL_SIZE_WORD + 1] = local_size >> 16 & 0xffff;
  report[__CLV_LOCAL_SIZE_WORD + 2] = local_size >> 32;
  __clv_record_lowest(report, slot, same ? __CLV_KIND_SAME_VALUE_RACE : __CLV_KIND_RACE, object, item, offset, conflict);
}

// The hash of a read is 0, and that of a write never is.
__CLV_OUTLINE void __clv_stamp_granules(__global uint* report, ulong item, uint object, ulong offset, __global ulong* stamps,
                                        __global uint* readers, uint count, ulong stamp, ulong clock, uint group_first,
                                        uint group_size, uint item_bits, ulong local_size) {
  __clv_actor me = {clock, group_first, group_size, item_bits};
  bool writes = __clv_hash_in(stamp) != 0;
  for (uint i = 0; i < count; i++) {
    ulong conflict;
    if (__clv_is_atomic(stamp)) {
      conflict = writes ? __clv_conflict_of_atomic_write(stamps + 2 * i, readers + i, stamp, me)
                     : __clv_conflict_of_atomic_read(stamps + 2 * i, stamp, me);
    } else {
      conflict = writes ? __clv_conflict_of_write(stamps + 2 * i, readers + i, stamp, me)
                     : __clv_conflict_of_read(stamps + 2 * i, readers + i, stamp, me);
    }
    if (__clv_likely(conflict == 0)) continue;
    __clv_report_race(report, item, object, offset, stamp, conflict, writes && __clv_hash_in(conflict) != 0, local_size);
  }
}

__CLV_INLINE void __clv_check_race(__CLV_CONTEXT, uint slot, __clv_object object, ulong address, uint width, uint how, uint hash) {
  ulong offset = address - object.base;
  ulong inside = offset - object.window_begin;
  if (inside >= object.window_size) return;
  ulong clock = __clv_space(object) == __CLV_SPACE_LOCAL ? __clv->clock[0] : __clv->clock[1];
  if (clock > __CLV_STAMP_CLOCK_MASK) return;
  if ((how & __CLV_BY_GROUP) != 0) clock = __clv->group_first;
  ulong end = inside + width < object.window_size ? inside + width : object.window_size;
  ulong first = inside >> object.granule_shift;
  uint count = (uint)(((end - 1) >> object.granule_shift) - first) + 1;
  ulong stamp = __clv_stamp(slot) | clock;
  if ((how & __CLV_ATOMIC) != 0) stamp |= 1UL << __CLV_STAMP_ATOMIC_SHIFT;
  if ((how & __CLV_WRITE) != 0) stamp |= (ulong)(hash % 251 + 1) << __CLV_STAMP_HASH_SHIFT;
  __clv_stamp_granules(__clv->report, __clv->item, __clv_number(object), offset, object.stamps + 2 * first,
                       object.readers + first, count, stamp, clock, __clv->group_first, __clv->group_size, __clv->item_bits,
                       __clv_packed_local_size());
}

__CLV_INLINE void __clv_check_copy_race(__CLV_CONTEXT, uint slot, __clv_object object, ulong address, uint width, uint how) {
  if (__clv_space(object) == __CLV_SPACE_LOCAL) return;
  __clv_check_race(__clv, slot, object, address, width, how | __CLV_BY_GROUP, (uint)__clv->group);
}

// Any work-item may be the one that copies. So my own access to the local side, with no barrier since, is a race.
__CLV_INLINE void __clv_find_own_access(__CLV_CONTEXT, uint slot, __clv_object object, ulong address, ulong width,
                                        bool copy_writes) {
  ulong offset = address - object.base;
  if (__clv_space(object) != __CLV_SPACE_LOCAL || __clv->group_size == 1 || width == 0) return;
  if (!__clv_holds(object.window_size, offset, width)) return;
  for (ulong i = offset >> object.granule_shift; i <= (offset + width - 1) >> object.granule_shift; i++) {
    ulong mine = object.stamps[2 * i];
    if ((mine & __CLV_STAMP_CLOCK_MASK) != __clv->clock[0] && copy_writes) mine = object.stamps[2 * i + 1];
    if ((mine & __CLV_STAMP_CLOCK_MASK) != __clv->clock[0]) continue;
    __clv_report_race(__clv->report, __clv->item, __clv_number(object), i << object.granule_shift, __clv_stamp(slot), mine,
                      false, __clv_packed_local_size());
    return;
  }
}

__CLV_INLINE uint __clv_hash(const __private uchar* value, uint width) {
  uint hash = 0;
  for (uint i = 0; i < width; i++) hash = hash * 33 + value[i];
  return hash;
}
