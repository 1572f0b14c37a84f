// Deep checks on how a kernel runs: barriers, async copies and values.

#define __clv_gather() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define __clv_lane() ((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define __clv_lanes() (get_local_size(0) * get_local_size(1) * get_local_size(2))

// A lane is not finite when its exponent is all ones. Bits are tested, since fast math removes isfinite().
// What a work-item stores after it has read such a value is not where the trouble began.
__CLV_INLINE void __clv_check_finite(__CLV_CONTEXT, uint slot, bool stores, __clv_object object, ulong address,
                                     const __private uchar* value, uint width, uint lane) {
  uint exponent = lane == 8 ? 0x7ff0 : lane == 4 ? 0x7f80 : 0x7c00;
  for (uint i = 0; i < width; i += lane) {
    uint top = (uint)value[i + lane - 1] << 8 | value[i + lane - 2];
    if (__clv_likely((top & exponent) != exponent)) continue;
    if (stores && !__clv->met_non_finite) {
      __clv_record(__clv->report, slot, __CLV_KIND_NON_FINITE_STORE, __clv_number(object), __clv->item,
                   address - object.base + i, lane);
    }
    __clv->met_non_finite = true;
  }
}

#if __CLV_VOTES
// The whole group calls this. Gives the value that its first work-item passed.
__CLV_INLINE uint __clv_leaders_value(__CLV_CONTEXT, uint value) {
  __clv_gather();
  if (__clv_lane() == 0) __clv->ballot[0] = __clv->ballot[1] = value;
  __clv_gather();
  return __clv->ballot[0];
}

// Gives every work-item the same answer: the place that the whole group is at, or else the end of the function.
__CLV_INLINE uint __clv_vote(__CLV_CONTEXT, uint place) {
  uint leaders = __clv_leaders_value(__clv, place);
  if (leaders != place) {
    __clv->ballot[1] = __CLV_FUNCTION_END;
    __clv_record(__clv->report, place == __CLV_FUNCTION_END ? leaders : place, __CLV_KIND_DIVERGENCE, 0, __clv->item, leaders, place);
  }
  __clv_gather();
  uint agreed = __clv->ballot[1];
#if __CLV_COPIES
  if (agreed != leaders) __clv->copy_count = 0;
#endif
  return agreed;
}
#endif

#if __CLV_COPIES
#define __CLV_MOST_COPIES 8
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
      if (!between_elements) __clv_note(report, slot, __CLV_KIND_COPY_RANGE_TOUCHED, number, item, offset, copies[i].slot);
    }
  }
}

__CLV_INLINE void __clv_touch(__CLV_CONTEXT, uint slot, __clv_object object, ulong address, ulong width, bool writes) {
  if (__clv->copy_count == 0 || __clv_number(object) >= __CLV_ALLOCATION) return;
  __clv_find_touched_copy(__clv->report, __clv->item, __clv->copies, __clv->copy_count, slot, __clv_number(object),
                          address - object.base, width, writes);
}

// An event that is overwritten before its wait is lost.
__CLV_INLINE void __clv_overwrite_event(__CLV_CONTEXT, uint event) {
  for (uint i = 0; i < __clv->copy_count; i++) {
    if (__clv->copies[i].event == event) __clv->copies[i].event = __CLV_LOST_EVENT;
  }
}

#if __CLV_VOTES
__CLV_INLINE void __clv_compare_copy(__CLV_CONTEXT, uint slot, ulong count, __clv_object target, ulong to, ulong to_pitch,
                                     __clv_object source, ulong from, ulong from_pitch) {
  ulong mixed = (((to - target.base) * 31 + (from - source.base)) * 31 + count) * 31 + to_pitch + from_pitch;
  uint arguments = (uint)mixed + (uint)(mixed >> 32) + (target.id * 31 + source.id) * 0x9e3779b1u;
  if (__clv_leaders_value(__clv, arguments) != arguments) {
    __clv_record(__clv->report, slot, __CLV_KIND_COPY_ARGUMENTS_DIFFER, 0, __clv->item, 0, 0);
  }
}
#endif

// A loop that copies a tile row by row takes one entry. Of the side that has gaps, only the first row is kept.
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
__CLV_INLINE void __clv_start_copy(__CLV_CONTEXT, uint slot, uint source_slot, uint event, uint element, ulong count,
                                   __clv_object target, ulong to, ulong to_pitch, __clv_object source, ulong from,
                                   ulong from_pitch) {
  for (ulong i = __clv_lane(); i < count; i += __clv_lanes()) {
    __clv_touch(__clv, source_slot, source, from + i * from_pitch, element, false);
    __clv_touch(__clv, slot, target, to + i * to_pitch, element, true);
#if __CLV_SHADOWS
    __clv_track_copy(__clv, source_slot, source, from + i * from_pitch, element, __CLV_READ);
    __clv_track_copy(__clv, slot, target, to + i * to_pitch, element, __CLV_WRITE);
#endif
  }
#if __CLV_SHADOWS
  __clv_find_own_access(__clv, source_slot, source, from, count * element, false);
  __clv_find_own_access(__clv, slot, target, to, count * element, true);
  for (ulong i = 0; i < count; i++) __clv_mark_written(target, to + i * to_pitch, element);
#endif
  if (count == 0) return;
  __clv_copy copy = {{to - target.base, from - source.base},
                     {(count - 1) * to_pitch + element, (count - 1) * from_pitch + element},
                     {to_pitch == 0 ? element : to_pitch, from_pitch == 0 ? element : from_pitch},
                     {__clv_number(target), __clv_number(source)},
                     element,
                     slot,
                     event};
  if (__clv->copy_count != 0 && __clv_join_copies(__clv->copies + __clv->copy_count - 1, &copy)) return;
  if (__clv->copy_count < __CLV_MOST_COPIES) __clv->copies[__clv->copy_count++] = copy;
}

__CLV_INLINE void __clv_end_copies(__CLV_CONTEXT, uint first_event, uint events) {
  uint kept = 0;
  for (uint i = 0; i < __clv->copy_count; i++) {
    uint event = __clv->copies[i].event;
    bool may_be_listed = first_event == __CLV_ANY_EVENT || event == __CLV_ANY_EVENT || event - first_event < events;
    if (event == __CLV_LOST_EVENT || !may_be_listed) __clv->copies[kept++] = __clv->copies[i];
  }
  __clv->copy_count = kept;
}

__CLV_INLINE void __clv_report_pending_copies(__CLV_CONTEXT) {
  for (uint i = 0; i < __clv->copy_count; i++) {
    __clv_note(__clv->report, __clv->copies[i].slot, __CLV_KIND_COPY_NEVER_WAITED, __clv->copies[i].id[0], __clv->item,
               __clv->copies[i].offset[0], __clv->copies[i].size[0]);
  }
}
#endif
