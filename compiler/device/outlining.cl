// This module passes objects to the routines that a large twin has in place of most of its checks. A structure goes
// through memory, which is slow to compile, so it is taken apart.

#if __CLV_HAS_SHADOWS
#define __CLV_OBJECT_PARAMETERS(name)                                                                    \
  ulong name##_base, ulong name##_size, uint name##_id, uint name##_shift, ulong name##_window_begin,    \
      ulong name##_window_size, __global ulong* name##_stamps, __global uint* name##_readers, __global uchar* name##_written
#define __clv_object_arguments(object)                                                                            \
  (object).base, (object).size, (object).id, (object).granule_shift, (object).window_begin, (object).window_size, \
      (object).stamps, (object).readers, (object).written
#define __clv_passed_object(name)                                                                              \
  ((__clv_object){name##_base, name##_size, name##_id, name##_shift, name##_window_begin, name##_window_size, \
                  name##_stamps, name##_readers, name##_written})
#else
#define __CLV_OBJECT_PARAMETERS(name) ulong name##_base, ulong name##_size, uint name##_id
#define __clv_object_arguments(object) (object).base, (object).size, (object).id
#define __clv_passed_object(name) __clv_make(name##_base, name##_size, name##_id)
#endif
