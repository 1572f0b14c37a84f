// This module checks addresses against objects.

__CLV_INLINE bool __clv_holds(ulong size, ulong offset, ulong width) { return size >= width && offset <= size - width; }

// Says what is wrong with an access, and whether it is to happen all the same.
__CLV_COLD bool __clv_diagnose(__global uint* report, bool is_first_report, ulong item, uint slot, uint id, ulong base, ulong size,
                            ulong address, ulong width, uint alignment) {
  uint number = id & __CLV_NUMBER_MASK;
  ulong where = number >= __CLV_ALLOCATION ? address : address - base;
  uint kind = (id & __CLV_UNDECLARED) != 0 ? __CLV_KIND_UNDECLARED_SVM : __CLV_KIND_FORBIDDEN;
  if ((address & (alignment - 1)) != 0) kind = __CLV_KIND_MISALIGNED;
  if (!__clv_holds(size, address - base, width)) kind = __CLV_KIND_OUT_OF_BOUNDS;
  bool happens = kind != __CLV_KIND_OUT_OF_BOUNDS && kind != __CLV_KIND_MISALIGNED;
  if (is_first_report) __clv_record(report, slot, kind, number, item, where, width);
  if (is_first_report && !happens) report[__CLV_SKIPPED_WORD] = 1;
  return happens;
}

// All but one comparison is the same on every trip round a loop, and compilers hoist it.
__CLV_INLINE bool __clv_allows(__clv_object object, ulong address, ulong width, uint alignment, uint denied) {
  bool usable = object.size >= width && (object.id & (denied | __CLV_UNDECLARED)) == 0;
  ulong limit = usable ? object.size - width + 1 : 0;
  return address - object.base < limit && (address & (alignment - 1)) == 0;
}

// Says whether the elements [first, end) of an array can be read.
__CLV_INLINE bool __clv_allows_elements(__clv_object object, ulong array, long first, long end, ulong width, uint alignment) {
  ulong address = array + first * width;
  return __clv_allows(object, address, width, alignment, __CLV_NO_READ) &&
         (ulong)end - (ulong)first <= (object.size - (address - object.base)) / width;
}

__CLV_INLINE bool __clv_check(__CLV_CONTEXT, uint slot, __clv_object object, ulong address, ulong width, uint alignment,
                              uint denied) {
  if (__clv_likely(__clv_allows(object, address, width, alignment, denied))) return true;
  bool happens = __clv_diagnose(__clv->report, __clv_is_first_report(__clv, slot), __clv->item, slot, object.id, object.base,
                                object.size, address, width, alignment);
  __clv->trips_since_skip |= !happens;
  return happens;
}

// Of an access that is misaligned or partly outside its object, the lanes inside still happen.
#define __CLV_DEFINE_LOAD_PART(name, space)                                                                          \
  __CLV_COLD void name(__private uchar* value, const volatile space uchar* from, uint width, uint lane, ulong base, \
                       ulong size) {                                                                                 \
    for (uint i = 0; i < width; i++)                                                                                 \
      value[i] = __clv_holds(size, __clv_address(from) + i / lane * lane - base, lane) ? from[i] : 0;                \
  }
#define __CLV_DEFINE_STORE_PART(name, space)                                                                       \
  __CLV_COLD void name(const __private uchar* value, volatile space uchar* to, uint width, uint lane, ulong base, \
                       ulong size) {                                                                               \
    for (uint i = 0; i < width; i++)                                                                               \
      if (__clv_holds(size, __clv_address(to) + i / lane * lane - base, lane)) to[i] = value[i];                   \
  }

__CLV_INLINE void __clv_note_skip(__CLV_CONTEXT) {
  __clv->trips_since_skip |= 1;
  __clv->report[__CLV_SKIPPED_WORD] = 1;
}

// The user may have a variable called "min".
__CLV_INLINE ulong __clv_least(ulong a, ulong b) { return a < b ? a : b; }

// Says how many of the elements of one side of an async copy can be copied.
__CLV_INLINE ulong __clv_check_copy(__CLV_CONTEXT, uint slot, __clv_object object, ulong address, ulong count,
                                    ulong element, ulong stride, uint denied) {
  if (count == 0) return 0;
  ulong offset = address - object.base;
  ulong room = 0;
  if (__clv_holds(object.size, offset, element)) {
    room = stride == 0 ? count : (object.size - element - offset) / element / stride + 1;
  }
  ulong last = address + (count - 1) * stride * element;
  if (room >= count) {
    __clv_check(__clv, slot, object, address, element, 1, denied);
  } else if (stride == 1) {
    __clv_report(__clv, slot, __CLV_KIND_OUT_OF_BOUNDS, __clv_number(object), offset, count * element);
  } else {
    __clv_report(__clv, slot, __CLV_KIND_OUT_OF_BOUNDS, __clv_number(object), room == 0 ? offset : last - object.base, element);
  }
  if (room < count) __clv_note_skip(__clv);
  return room < count ? room : count;
}

__CLV_INLINE bool __clv_check_texel(__CLV_CONTEXT, uint slot, __clv_object image, int x, int y, int z, uint width,
                                    uint height, uint depth) {
  if (__clv_likely((uint)x < width && (uint)y < height && (uint)z < depth)) return true;
  __clv_report(__clv, slot, __CLV_KIND_OUT_OF_BOUNDS, __clv_number(image), (uint)x | (ulong)(uint)y << 32, (uint)z);
  __clv_note_skip(__clv);
  return false;
}

// A sampler's object has its bits for a size. Every addressing mode but "none" keeps a read inside the image.
#define __clv_sampler_confines(sampler) (((sampler).size & __CLV_SAMPLER_ADDRESSING) != 0)

// The far edge itself counts as inside: linear filters are commonly given it.
__CLV_INLINE int __clv_texel_of(float coordinate, uint extent, __clv_object sampler) {
  float scaled = (sampler.size & __CLV_SAMPLER_NORMALIZED) != 0 ? coordinate * extent : coordinate;
  return scaled == (float)extent && (sampler.size & __CLV_SAMPLER_LINEAR) != 0 ? (int)extent - 1 : convert_int_sat_rtn(scaled);
}
