// This module finds uninitialised reads. Each byte of an object has a mark, which is 0 until something stores there.

#define __CLV_WRITTEN 1
#define __CLV_PADDING 2  // stored, but only as a copy of an unwritten byte

// This says where a read met unwritten bytes; the object is __CLV_NO_OBJECT if it met none.
typedef struct {
  ulong offset;
  uint object;
} __clv_unwritten;

__CLV_OUTLINE void __clv_set_marks(__global uchar* marks, uint width) {
  for (uint i = 0; i < width; i++) marks[i] = __CLV_WRITTEN;
}

__CLV_OUTLINE uint __clv_count_marks(const volatile __global uchar* marks, uint width, uint kinds) {
  uint count = 0;
  for (uint i = 0; i < width; i++) count += (marks[i] & kinds) != 0;
  return count;
}

__CLV_OUTLINE void __clv_move_marks(__global uchar* marks, const volatile __global uchar* from, uint width) {
  for (uint i = 0; i < width; i++) marks[i] = from[i] == __CLV_WRITTEN ? __CLV_WRITTEN : __CLV_PADDING;
}

// The marks are volatile because another group may have set them, in a protocol of atomics.
__CLV_INLINE bool __clv_is_written_word(const volatile __global uchar* marks, uint width) {
  return width == 4 && (__clv_address(marks) & 3) == 0 && *(const volatile __global uint*)marks == __CLV_WRITTEN * 0x01010101u;
}

__CLV_INLINE void __clv_mark_written(__clv_object object, ulong address, uint width) {
  if (object.written == 0) return;
  __global uchar* marks = object.written + (address - object.base);
  if (width == 4) marks[0] = marks[1] = marks[2] = marks[3] = __CLV_WRITTEN;
  else __clv_set_marks(marks, width);
}

__CLV_INLINE __clv_unwritten __clv_find_unwritten(__CLV_CONTEXT, uint slot, __clv_object object, ulong address, uint width,
                                                  bool needs_all) {
  __clv_unwritten found = {address - object.base, __CLV_NO_OBJECT};
  if (object.written == 0) return found;
  const volatile __global uchar* marks = object.written + found.offset;
  if (__clv_is_written_word(marks, width)) return found;
  uint count = __clv_count_marks(marks, width, __CLV_WRITTEN);
  if (needs_all ? count < width : count == 0) found.object = __clv_number(object);
  return found;
}

__CLV_INLINE void __clv_report_unwritten(__CLV_CONTEXT, uint slot, __clv_unwritten read, uint width) {
  if (__clv_likely(read.object == __CLV_NO_OBJECT)) return;
  __clv_report(__clv, slot, __CLV_KIND_UNINITIALIZED, read.object, read.offset, width);
}

__CLV_INLINE void __clv_check_written(__CLV_CONTEXT, uint slot, __clv_object object, ulong address, uint width, bool needs_all) {
  __clv_report_unwritten(__clv, slot, __clv_find_unwritten(__clv, slot, object, address, width, needs_all), width);
}

// A plain copy takes the marks along. Buffers have padding, but local memory that nothing stored to is a mistake.
__CLV_INLINE void __clv_begin_move(__CLV_CONTEXT, uint slot, __clv_object object, ulong address, uint width) {
  if (object.written == 0) return;
  __global uchar* marks = object.written + (address - object.base);
  bool stored = __clv_space(object) != __CLV_SPACE_LOCAL || __clv_is_written_word(marks, width) ||
                __clv_count_marks(marks, width, __CLV_WRITTEN | __CLV_PADDING) != 0;
  if (__clv_likely(stored)) __clv->moved_marks = marks;
  else __clv_report(__clv, slot, __CLV_KIND_UNINITIALIZED, __clv_number(object), address - object.base, width);
}

__CLV_INLINE void __clv_end_move(__clv_object object, ulong address, uint width, const volatile __global uchar* from) {
  if (from == 0 || object.written == 0 || __clv_is_written_word(from, width)) {
    __clv_mark_written(object, address, width);
    return;
  }
  __clv_move_marks(object.written + (address - object.base), from, width);
}
