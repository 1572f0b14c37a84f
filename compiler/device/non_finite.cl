// This module finds the first store of a NaN or an infinity.

// A lane is not finite when its exponent is all ones. Bits are tested, since fast math removes isfinite().
// What a work-item stores after it has read such a value is not where the trouble began.
__CLV_INLINE void __clv_check_finite(__CLV_CONTEXT, uint slot, bool stores, __clv_object object, ulong address,
                                     const __private uchar* value, uint width, uint lane) {
  uint exponent = lane == 8 ? 0x7ff0 : lane == 4 ? 0x7f80 : 0x7c00;
  for (uint i = 0; i < width; i += lane) {
    uint top = (uint)value[i + lane - 1] << 8 | value[i + lane - 2];
    if (__clv_likely((top & exponent) != exponent)) continue;
    if (stores && !__clv->saw_non_finite) {
      __clv_record(__clv->report, slot, __CLV_KIND_NON_FINITE_STORE, __clv_number(object), __clv->item,
                   address - object.base + i, lane);
    }
    __clv->saw_non_finite = true;
  }
}
