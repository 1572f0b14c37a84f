// This module sets up the shadow memory that the checks for races and for uninitialised reads share.

#if defined(__OPENCL_C_VERSION__) && __OPENCL_C_VERSION__ >= 200 && __CLV_UNEVEN_GROUPS
#define __clv_full_size(dimension) ((uint)get_enqueued_local_size(dimension))
#else
#define __clv_full_size(dimension) ((uint)get_local_size(dimension))
#endif

#if __CLV_HAS_ATOMIC_STAMPS
#define __CLV_STAMPS_PER_GRANULE 3
#else
#define __CLV_STAMPS_PER_GRANULE 2
#endif

__CLV_INLINE void __clv_begin_shadows(__CLV_CONTEXT, uint item_bits) {
  uint lane = ((uint)get_local_id(2) * __clv_full_size(1) + (uint)get_local_id(1)) * __clv_full_size(0) + (uint)get_local_id(0);
  __clv->group = ((ulong)get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
  __clv->group_size = __clv_full_size(0) * __clv_full_size(1) * __clv_full_size(2);
  __clv->group_first = (uint)__clv->group * __clv->group_size;
  __clv->item_bits = item_bits;
  __clv->clock[0] = __clv->clock[1] = 1UL << item_bits | (__clv->group_first + lane);
}

// `copy` is 0 for global memory. Of local memory every group has a copy, and so it has of the shadows.
__CLV_INLINE __clv_object __clv_with_shadows(__clv_object object, ulong copy, __global uchar* scratch, __global uchar* written,
                                             ulong stamps, ulong window_begin, ulong window_size, ulong granule_shift,
                                             ulong readers, ulong written_offset) {
  ulong granules = (window_size + (1UL << granule_shift) - 1) >> granule_shift;
  object.granule_shift = (uint)granule_shift;
  object.window_begin = window_begin;
  object.window_size = window_size;
  object.stamps = (__global ulong*)(scratch + stamps) + __CLV_STAMPS_PER_GRANULE * copy * granules;
  object.readers = (__global uint*)(scratch + readers) + copy * granules;
  if (written_offset != ~0UL) object.written = written + written_offset + copy * object.size;
  return object;
}
