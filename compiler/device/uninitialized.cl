// This module finds uninitialised reads. Each byte of an object has a mark, which is 0 until something stores there.

#define __CLV_WRITTEN 1
#define __CLV_PADDING 2  // stored, but only as a copy of an unwritten byte

// This says where a read met unwritten bytes; the object is __CLV_NO_OBJECT if it met none.
typedef struct {
  ulong offset;
  uint object;
} __clv_unwritten;

__CLV_INLINE void __clv_mark_written(__clv_object object, ulong address, uint width) {
  if (object.written == 0) return;
  __global uchar* marks = object.written + (address - object.base);
  for (uint i = 0; i < width; i++) marks[i] = __CLV_WRITTEN;
}

// The marks are volatile because another group may have set them, in a protocol of atomics.
__CLV_INLINE __clv_unwritten __clv_find_unwritten(__CLV_CONTEXT, uint slot, __clv_object object, ulong address, uint width,
                                                  bool needs_all) {
  __clv_unwritten found = {address - object.base, __CLV_NO_OBJECT};
  if (object.written == 0) return found;
  const volatile __global uchar* marks = object.written + found.offset;
  if (width == 4 && (__clv_address(marks) & 3) == 0 && *(const volatile __global uint*)marks == __CLV_WRITTEN * 0x01010101u) return found;
  uint count = 0;
  for (uint i = 0; i < width; i++) count += marks[i] & __CLV_WRITTEN;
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
  uchar stored = __clv_space(object) != __CLV_SPACE_LOCAL;
  for (uint i = 0; i < width; i++) stored |= marks[i];
  if (__clv_likely(stored)) __clv->moved_marks = marks;
  else __clv_report(__clv, slot, __CLV_KIND_UNINITIALIZED, __clv_number(object), address - object.base, width);
}

__CLV_INLINE void __clv_end_move(__clv_object object, ulong address, uint width, const volatile __global uchar* from) {
  if (from == 0 || object.written == 0) {
    __clv_mark_written(object, address, width);
    return;
  }
  __global uchar* marks = object.written + (address - object.base);
  for (uint i = 0; i < width; i++) marks[i] = from[i] == __CLV_WRITTEN ? __CLV_WRITTEN : __CLV_PADDING;
}
