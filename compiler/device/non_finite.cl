// This module finds the first store of a NaN or an infinity.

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

// What a work-item stores after it has read such a value is not where the trouble began.
__CLV_INLINE void __clv_check_finite(__CLV_CONTEXT, uint slot, bool stores, __clv_object object, ulong address,
                                     const __private uchar* value, uint width, uint lane) {
  uint finite = width == lane ? __clv_is_finite(value, lane) * lane : __clv_count_finite_bytes(value, width, lane);
  if (__clv_likely(finite >= width)) return;
  if (stores && !__clv->saw_non_finite) {
    __clv_record(__clv->report, slot, __CLV_KIND_NON_FINITE_STORE, __clv_number(object), __clv->item,
                 address - object.base + finite, lane);
  }
  __clv->saw_non_finite = true;
}
