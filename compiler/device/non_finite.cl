// This module finds the first store of a NaN or an infinity, and the operation that made it.

// A lane is not finite when its exponent is all ones. Bits are tested, since fast math removes isfinite().
__CLV_INLINE bool __clv_is_finite(const __private uchar* value, uint lane) {
  uint exponent = lane == 8 ? 0x7ff0 : lane == 4 ? 0x7f80 : 0x7c00;
  uint top = (uint)value[lane - 1] << 8 | value[lane - 2];
  return (top & exponent) != exponent;
}

__CLV_OUTLINE uint __clv_count_finite_bytes(const __private uchar* value, uint width, uint lane) {
  uint count = 0;
  while (count < width && __clv_is_finite(value + count, lane)) count += lane;
  return count;
}

#define __clv_all_finite(variable, width, lane) \
  (__clv_count_finite_bytes((const __private uchar*)&(variable), width, lane) >= (width))

// The latest operation that made such a value of finite ones is the origin. One whose operands are not known counts only
// while there is no other.
__CLV_INLINE void __clv_note_origin(__CLV_CONTEXT, uint check, bool had_finite_operands, bool is_finite) {
  uint mask = -(uint)(!is_finite & (had_finite_operands | (__clv->non_finite_origin == 0)));
  __clv->non_finite_origin = ((check + 1) & mask) | (__clv->non_finite_origin & ~mask);
}

// What a work-item stores after it has read such a value is not where the trouble began.
__CLV_INLINE void __clv_check_finite(__CLV_CONTEXT, uint slot, bool stores, __clv_object object, ulong address,
                                     const __private uchar* value, uint width, uint lane) {
  uint finite = width == lane ? __clv_is_finite(value, lane) * lane : __clv_count_finite_bytes(value, width, lane);
  if (__clv_likely(finite >= width)) return;
  if (stores && !__clv->saw_non_finite) {
    __clv_record(__clv->report, slot, __CLV_KIND_NON_FINITE_STORE, __clv_number(object), __clv->item,
                 address - object.base + finite, __clv->non_finite_origin);
  }
  __clv->saw_non_finite = true;
}
