// This module checks values. It adds no branch to a kernel: a work-item remembers its first failure of each kind by
// arithmetic alone, and reports it when it ends.

#define __clv_failure_of(kind) __clv->failures[(kind) - __CLV_KIND_SIGNED_OVERFLOW]

__CLV_INLINE void __clv_begin_values(__CLV_CONTEXT, uint kind) {
  __clv_failure_of(kind).first = 0;
  __clv_failure_of(kind).second = 0;
  __clv_failure_of(kind).check = 0;
}

__CLV_INLINE void __clv_remember(__CLV_CONTEXT, uint kind, uint check, bool fails, ulong first, ulong second) {
  ulong mask = -(ulong)(fails & (__clv_failure_of(kind).check == 0));
  __clv_failure_of(kind).first |= first & mask;
  __clv_failure_of(kind).second |= second & mask;
  __clv_failure_of(kind).check |= (check + 1) & (uint)mask;
}

__CLV_OUTLINE void __clv_record_failure(__global uint* report, ulong item, uint slot, uint kind, uint check, ulong first, ulong second) {
  if (check != 0) __clv_record(report, slot, kind, check - 1, item, first, second);
}

__CLV_INLINE void __clv_end_values(__CLV_CONTEXT, uint kind, uint slot) {
  __clv_record_failure(__clv->report, __clv->item, slot, kind, __clv_failure_of(kind).check, __clv_failure_of(kind).first,
                       __clv_failure_of(kind).second);
}

__CLV_INLINE long __clv_check_range(__CLV_CONTEXT, uint kind, uint check, long value, long low, long high) {
  __clv_remember(__clv, kind, check, (value < low) | (value > high), value, 0);
  return value;
}

// A private array of narrow numbers has a bit for each element that has been set.
typedef struct {
  ulong words[4];
} __clv_marks;

__CLV_INLINE int __clv_clear_marks(__private __clv_marks* marks) {
  marks->words[0] = marks->words[1] = marks->words[2] = marks->words[3] = 0;
  return 0;
}

__CLV_INLINE long __clv_mark_element(__private __clv_marks* marks, long index) {
  marks->words[index >> 6 & 3] |= 1UL << (index & 63);
  return index;
}

__CLV_INLINE long __clv_check_element(__CLV_CONTEXT, uint kind, uint check, __private __clv_marks* marks, long index) {
  __clv_remember(__clv, kind, check, (marks->words[index >> 6 & 3] >> (index & 63) & 1) == 0, 0, 0);
  return index;
}

// Each of these gives the result that wraps around, as the hardware does.
#define __CLV_DEFINE_INT_OPERATION(name, op)                                       \
  __CLV_INLINE int name(__CLV_CONTEXT, uint kind, uint check, int a, int b) {      \
    long exact = (long)a op b;                                                     \
    __clv_remember(__clv, kind, check, exact != (int)exact, (long)a, (long)b);     \
    return (int)exact;                                                             \
  }
#define __CLV_DEFINE_LONG_OPERATION(name, op, overflows)                           \
  __CLV_INLINE long name(__CLV_CONTEXT, uint kind, uint check, long a, long b) {   \
    long result = (long)((ulong)a op (ulong)b);                                    \
    __clv_remember(__clv, kind, check, overflows, a, b);                           \
    return result;                                                                 \
  }
__CLV_DEFINE_INT_OPERATION(__clv_add_int, +)
__CLV_DEFINE_INT_OPERATION(__clv_subtract_int, -)
__CLV_DEFINE_INT_OPERATION(__clv_multiply_int, *)
__CLV_DEFINE_LONG_OPERATION(__clv_add_long, +, ((a ^ result) & (b ^ result)) < 0)
__CLV_DEFINE_LONG_OPERATION(__clv_subtract_long, -, ((a ^ b) & (a ^ result)) < 0)
__CLV_DEFINE_LONG_OPERATION(__clv_multiply_long, *, mul_hi(a, b) != result >> 63)
