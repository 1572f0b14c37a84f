// This module keeps the list of pending async copies, and finds accesses to their ranges.

#define __CLV_MAX_COPIES 8
#define __CLV_ANY_EVENT 0u   // any wait ends the copy
#define __CLV_LOST_EVENT 1u  // none does

// Reading the source of a pending copy is harmless.
__CLV_OUTLINE void __clv_find_touched_copy(__global uint* report, ulong item, const __private __clv_copy* copies, uint count,
                                           uint slot, uint number, ulong offset, ulong width, bool writes) {
  for (uint i = 0; i < count; i++) {
    for (uint side = 0; side < (writes ? 2 : 1); side++) {
      ulong begin = copies[i].offset[side];
      if (copies[i].id[side] != number || offset + width <= begin || offset >= begin + copies[i].size[side]) continue;
      bool between_elements = offset > begin && (offset - begin) % copies[i].pitch[side] >= copies[i].element;
      if (!between_elements) __clv_record_lowest(report, slot, __CLV_KIND_COPY_RANGE_TOUCHED, number, item, offset, copies[i].slot);
    }
  }
}

__CLV_INLINE void __clv_check_pending_copies(__CLV_CONTEXT, uint slot, __clv_object object, ulong address, ulong width, bool writes) {
  if (__clv->copy_count == 0 || __clv_number(object) >= __CLV_ALLOCATION) return;
  __clv_find_touched_copy(__clv->report, __clv->item, __clv->copies, __clv->copy_count, slot, __clv_number(object),
                          address - object.base, width, writes);
}

// An event that is overwritten before its wait is lost.
__CLV_OUTLINE void __clv_overwrite_event(__CLV_CONTEXT, uint event) {
  for (uint i = 0; i < __clv->copy_count; i++) {
    if (__clv->copies[i].event == event) __clv->copies[i].event = __CLV_LOST_EVENT;
  }
}

// Two events can share a bit, which only hides a mistake.
#define __clv_event_bit(event) (1UL << ((event) + ((event) >> 8) * 13) % 64)

__CLV_OUTLINE void __clv_check_events(__CLV_CONTEXT, uint slot, uint first_event, int count) {
  for (int i = 0; i < count && i < 64; i++) {
    if ((__clv->returned_events & __clv_event_bit(first_event + i)) != 0) continue;
    __clv_record_lowest(__clv->report, slot, __CLV_KIND_EVENT_NOT_RETURNED, 0, __clv->item, i, 0);
    return;
  }
}

#if __CLV_HAS_BARRIERS
__CLV_OUTLINE void __clv_report_events(__global uint* report, ulong item, uint slot, bool differ) {
  if (differ) __clv_record_lowest(report, slot, __CLV_KIND_EVENTS_DIFFER, 0, item, 0, 0);
}

__CLV_INLINE void __clv_compare_events(__CLV_CONTEXT, uint slot, uint first, uint count) {
  uint arguments = first << 16 ^ count;
  __clv_report_events(__clv->report, __clv->item, slot, __clv_broadcast(__clv, arguments) != arguments);
}

__CLV_INLINE void __clv_compare_copy(__CLV_CONTEXT, uint slot, ulong count, __clv_object target, ulong to_offset,
                                     ulong to_pitch, __clv_object source, ulong from_offset, ulong from_pitch) {
  ulong mixed = ((to_offset * 31 + from_offset) * 31 + count) * 31 + to_pitch + from_pitch;
  uint arguments = (uint)mixed + (uint)(mixed >> 32) + (target.id * 31 + source.id) * 0x9e3779b1u;
  if (__clv_broadcast(__clv, arguments) != arguments) {
    __clv_record(__clv->report, slot, __CLV_KIND_COPY_ARGUMENTS_DIFFER, 0, __clv->item, 0, 0);
  }
}
#endif

// A loop that copies a tile row by row takes one entry. Of the side that is not contiguous, only the first row is kept.
__CLV_INLINE bool __clv_join_copies(__private __clv_copy* last, const __private __clv_copy* next) {
  if (last->slot != next->slot || last->event != next->event) return false;
  bool joined = false;
  for (uint side = 0; side < 2; side++) {
    bool is_dense = last->pitch[side] == last->element && next->pitch[side] == next->element;
    if (!is_dense || last->id[side] != next->id[side] || last->offset[side] + last->size[side] != next->offset[side]) continue;
    last->size[side] += next->size[side];
    joined = true;
  }
  return joined;
}

// This adds no barrier, since PoCL miscompiles some that stand under a condition in a loop. So the work-items share
// out the elements only where it does not matter who is first.
// It takes offsets. The optimiser would move the address of a __local array in here, where PoCL crashes on it.
__CLV_OUTLINE void __clv_start_copy(__CLV_CONTEXT, ulong lane, ulong lanes, uint slot, uint source_slot, uint event, uint element,
                                    ulong count, __clv_object target, ulong to_offset, ulong to_pitch, __clv_object source,
                                    ulong from_offset, ulong from_pitch) {
  ulong to = target.base + to_offset;
  ulong from = source.base + from_offset;
  for (ulong i = lane; i < count; i += lanes) {
    __clv_check_pending_copies(__clv, source_slot, source, from + i * from_pitch, element, false);
    __clv_check_pending_copies(__clv, slot, target, to + i * to_pitch, element, true);
#if __CLV_HAS_RACES
    __clv_check_copy_race(__clv, source_slot, source, from + i * from_pitch, element, __CLV_READ);
    __clv_check_copy_race(__clv, slot, target, to + i * to_pitch, element, __CLV_WRITE);
#endif
  }
#if __CLV_HAS_RACES
  __clv_find_own_access(__clv, source_slot, source, from, count, from_pitch, element, false);
  __clv_find_own_access(__clv, slot, target, to, count, to_pitch, element, true);
#endif
#if __CLV_HAS_SHADOWS
  for (ulong i = 0; i < count; i++) __clv_mark_written(target, to + i * to_pitch, element);
#endif
  if (count == 0) return;
  __clv_copy copy = {{to_offset, from_offset},
                     {(count - 1) * to_pitch + element, (count - 1) * from_pitch + element},
                     {to_pitch == 0 ? element : to_pitch, from_pitch == 0 ? element : from_pitch},
                     {__clv_number(target), __clv_number(source)},
                     element,
                     slot,
                     event};
  if (__clv->copy_count != 0 && __clv_join_copies(__clv->copies + __clv->copy_count - 1, &copy)) return;
  if (__clv->copy_count < __CLV_MAX_COPIES) __clv->copies[__clv->copy_count++] = copy;
}

__CLV_OUTLINE void __clv_end_copies(__CLV_CONTEXT, uint first_event, uint events) {
  uint kept = 0;
  for (uint i = 0; i < __clv->copy_count; i++) {
    uint event = __clv->copies[i].event;
    bool may_be_listed = first_event == __CLV_ANY_EVENT || event == __CLV_ANY_EVENT || event - first_event < events;
    if (event == __CLV_LOST_EVENT || !may_be_listed) __clv->copies[kept++] = __clv->copies[i];
  }
  __clv->copy_count = kept;
}

__CLV_OUTLINE void __clv_report_pending_copies(__CLV_CONTEXT) {
  for (uint i = 0; i < __clv->copy_count; i++) {
    __clv_record_lowest(__clv->report, __clv->copies[i].slot, __CLV_KIND_COPY_NEVER_WAITED, __clv->copies[i].id[0], __clv->item,
               __clv->copies[i].offset[0], __clv->copies[i].size[0]);
  }
}
