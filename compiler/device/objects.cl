// Every twin starts with this module, which defines objects and the report. It must build as OpenCL C 1.1 on any driver.
// The __CLV_ macros that are not defined here come from twin_abi.hpp and from what the rewriter found.

#if defined(__OPENCL_C_VERSION__) && __OPENCL_C_VERSION__ >= 120
#define __CLV_STATIC static
#else
#define __CLV_STATIC
#endif
// A loop that runs under a condition belongs in an outlined function. PoCL 7 puts barriers into a kernel's own loops,
// and then runs the code before such a conditional barrier more than once.
#define __CLV_INLINE __CLV_STATIC __attribute__((always_inline))
#if __CLV_EXPORTS_FUNCTIONS
#define __CLV_OUTLINE __attribute__((weak, noinline))  // Each unit of a linked program has a copy.
#else
#define __CLV_OUTLINE __CLV_STATIC __attribute__((noinline))
#endif
#if __CLV_INLINES_REPORTS
#define __CLV_COLD __CLV_INLINE
#else
#define __CLV_COLD __CLV_OUTLINE __attribute__((cold))
#endif
#if __CLV_HAS_OUTLINING
#define __CLV_REPORTER __CLV_COLD
#else
#define __CLV_REPORTER __CLV_INLINE  // The context stays in registers only while no call takes its address.
#endif
#define __clv_likely(condition) __builtin_expect(!!(condition), 1)
#define __clv_unlikely(condition) __builtin_expect(!!(condition), 0)
#define __clv_address(pointer) ((ulong)(size_t)(pointer))
#define __clv_lane() ((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define __clv_lanes() (get_local_size(0) * get_local_size(1) * get_local_size(2))

// An object is what a pointer came from. It travels beside the pointer. outlining.cl lists its members too.
typedef struct {
  ulong base;
  ulong size;
  uint id;
#if __CLV_HAS_SHADOWS
  uint granule_shift;
  ulong window_begin;
  ulong window_size;
  __global ulong* stamps;
  __global uint* readers;
  __global uchar* written;
#endif
} __clv_object;

// This describes an async copy that has not been waited for.
typedef struct {
  ulong offset[2];  // of the target, then of the source
  ulong size[2];
  ulong pitch[2];
  uint id[2];
  uint element;
  uint slot;
  uint event;  // names the variable that holds its event
} __clv_copy;

typedef struct {
  ulong words[__CLV_ARGUMENT_WORDS];
} __clv_arguments;

// twin_abi.hpp describes the table of SVM allocations and its amendments.
typedef struct {
  __global const ulong* table;
  __global const ulong* amendments;
  ulong table_count;
  ulong amended_count;
  ulong stale_count;
} __clv_allocations;

// This describes the first value check of one kind that a work-item has failed.
typedef struct {
  ulong first;
  ulong second;
  uint check;  // its number + 1, or 0 for none
} __clv_failure;

// This holds one work-item's state.
typedef struct {
  __global uint* report;
  ulong item;
  uint reported[__CLV_SLOTS / 32 + 1];  // a bit for each slot, so that work-items are counted and not accesses
  __clv_object returned;
  uint saw_non_finite;
  uint non_finite_origin;  // the number of a value check + 1, or 0 for none
  uint trips_since_skip;  // round any loop; it is 0 until a bad access has been skipped
#if __CLV_HAS_LOOKUP
  __private __clv_object* known;
  __clv_allocations allocations;
  uint lenient_spaces;
#endif
#if __CLV_HAS_SHADOWS
  ulong clock[2];  // for local memory, then for global
  ulong group;
  uint group_first;
  uint group_size;
  uint item_bits;
  uint race_state;  // stamps.cl defines these flags.
  __global uchar* moved_marks;  // of the value that is being moved; 0 when it counts as written
#endif
#if __CLV_HAS_BARRIERS
  volatile __local uint* exchange;
#endif
#if __CLV_HAS_ASYNC_COPIES
  __private __clv_copy* copies;
  uint copy_count;
  ulong returned_events;  // a bit for each variable that a copy's result was stored in
#endif
#if __CLV_HAS_VALUES
  __clv_failure failures[__CLV_KINDS - __CLV_KIND_SIGNED_OVERFLOW];
#endif
} __clv_context;
#define __CLV_CONTEXT __private __clv_context* __clv

__CLV_INLINE __clv_object __clv_make(ulong base, ulong size, uint id) {
  __clv_object object;
  object.base = base;
  object.size = size;
  object.id = id;
#if __CLV_HAS_SHADOWS
  object.granule_shift = 0;
  object.window_begin = 0;
  object.window_size = 0;
  object.stamps = 0;
  object.readers = 0;
  object.written = 0;
#endif
  return object;
}
#define __clv_nothing() __clv_make(0, 0, __CLV_NO_OBJECT)
#define __clv_untraced() __clv_make(0, 0, __CLV_UNTRACED)
#define __clv_unbounded() __clv_make(0, ~0UL, __CLV_UNBOUNDED)
#define __clv_number(object) ((object).id & __CLV_NUMBER_MASK)
#define __clv_space(object) ((object).id >> __CLV_SPACE_SHIFT)

__CLV_INLINE __clv_object __clv_argument(ulong pointer, ulong size, ulong before_and_flags, uint id) {
  long before = (long)(before_and_flags << 8) >> 8;
  return __clv_make(pointer - before, size, id | (uint)(before_and_flags >> 56 << 56 >> __CLV_FLAGS_SHIFT));
}

// One byte has different addresses in its own space and in the generic one.
#define __clv_converted(object, from, to) \
  ({ __clv_object __clv_c = (object); __clv_c.base = __clv_address((to char*)(from char*)(size_t)__clv_c.base); __clv_c; })

// A structure with a constant member cannot be assigned, so its bytes are copied.
__CLV_OUTLINE void __clv_copy_bytes(__private uchar* to, const __private uchar* from, uint size) {
  for (uint i = 0; i < size; i++) to[i] = from[i];
}

// The optimiser can neither remove nor duplicate this, so the paths that meet before it stay joined. It costs no
// instruction. Only twins for PoCL use it.
#define __clv_reconverge() __asm__ volatile("")

// PoCL 7 compiles a kernel by continuations if a loop in it has a barrier and two exits. This one never runs.
#define __clv_ask_for_continuations(report)                   \
  while (((volatile __global uint*)(report))[__CLV_ZERO_WORD] != 0) { \
    barrier(CLK_LOCAL_MEM_FENCE);                             \
    if (((volatile __global uint*)(report))[__CLV_ZERO_WORD] == 1) break; \
    barrier(CLK_LOCAL_MEM_FENCE);                             \
  }

// A rank is higher for a lower work-item, and is never 0.
#define __clv_rank(item) ((item) < 0xfffffffeUL ? ~(uint)(item) : 1u)

__CLV_COLD void __clv_record(__global uint* report, uint slot, uint kind, uint object, ulong item, ulong first, ulong second) {
  uint channel = slot * __CLV_KINDS + kind;
  volatile __global uint* counters = report + __CLV_HEADER_WORDS + 2 * channel;
  uint rank = __clv_rank(item);
  bool is_first = atomic_inc(counters) == 0;
  bool is_lowest = counters[1] < rank && atomic_max(counters + 1, rank) < rank;
  if (!is_first && !is_lowest) return;
  uint place = atomic_inc((volatile __global uint*)report + (is_first ? 0 : 1));
  if (place >= (is_first ? __CLV_FIRST_RECORDS : __CLV_BETTER_RECORDS)) return;
  if (!is_first) place += __CLV_FIRST_RECORDS;
  __global uint* record = report + __CLV_HEADER_WORDS + 2 * __CLV_SLOTS * __CLV_KINDS + 8 * place;
  record[0] = channel;
  record[1] = object;
  record[2] = (uint)item;
  record[3] = (uint)(item >> 32);
  record[4] = (uint)first;
  record[5] = (uint)(first >> 32);
  record[6] = (uint)second;
  record[7] = (uint)(second >> 32);
}

// This is for reports that are not counted: all but the lowest work-items leave at the cost of one read.
__CLV_REPORTER void __clv_record_lowest(__global uint* report, uint slot, uint kind, uint object, ulong item, ulong first, ulong second) {
  volatile __global uint* counters = report + __CLV_HEADER_WORDS + 2 * (slot * __CLV_KINDS + kind);
  if (counters[1] < __clv_rank(item)) __clv_record(report, slot, kind, object, item, first, second);
}

// Returns true the first time that this work-item asks about this slot.
__CLV_INLINE bool __clv_is_first_report(__CLV_CONTEXT, uint slot) {
  uint before = __clv->reported[slot / 32];
  __clv->reported[slot / 32] = before | 1u << slot % 32;
  return (before & 1u << slot % 32) == 0;
}

__CLV_REPORTER void __clv_report(__CLV_CONTEXT, uint slot, uint kind, uint object, ulong first, ulong second) {
  if (__clv_is_first_report(__clv, slot)) __clv_record(__clv->report, slot, kind, object, __clv->item, first, second);
}

__CLV_INLINE void __clv_begin(__CLV_CONTEXT, __global uint* report) {
  ulong x = get_global_id(0) - get_global_offset(0);
  ulong y = get_global_id(1) - get_global_offset(1);
  ulong z = get_global_id(2) - get_global_offset(2);
  __clv->report = report;
  __clv->saw_non_finite = false;
  __clv->non_finite_origin = 0;
  __clv->trips_since_skip = 0;
  for (uint i = 0; i <= __CLV_SLOTS / 32; i++) __clv->reported[i] = 0;
  __clv->item = (z * get_global_size(1) + y) * get_global_size(0) + x;
  // The first group is never a short one.
  if (__clv->item == 0) {
    report[__CLV_LOCAL_SIZE_WORD] = get_local_size(0);
    report[__CLV_LOCAL_SIZE_WORD + 1] = get_local_size(1);
    report[__CLV_LOCAL_SIZE_WORD + 2] = get_local_size(2);
  }
}
