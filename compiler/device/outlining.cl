// This module passes objects to the routines that a large twin has in place of most of its checks. A structure goes
// through memory, which is slow to compile, so a small one is taken apart.

#if __CLV_HAS_SHADOWS
#define __CLV_OBJECT_PARAMETERS(name) __clv_object name
#define __clv_object_arguments(object) object
#define __clv_passed_object(name) name
#else
#define __CLV_OBJECT_PARAMETERS(name) ulong name##_base, ulong name##_size, uint name##_id
#define __clv_object_arguments(object) (object).base, (object).size, (object).id
#define __clv_passed_object(name) __clv_make(name##_base, name##_size, name##_id)
#endif
