// This module finds barrier divergence, by comparing where the work-items of a group are.

#define __clv_full_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// The whole group calls this. Gives the value that its first work-item passed.
__CLV_INLINE uint __clv_broadcast(__CLV_CONTEXT, uint value) {
  __clv_full_barrier();
  if (__clv_lane() == 0) __clv->exchange[0] = __clv->exchange[1] = value;
  __clv_full_barrier();
  return __clv->exchange[0];
}

// Gives every work-item the same answer: the place that the whole group is at, or else the end of the function.
__CLV_INLINE uint __clv_check_convergence(__CLV_CONTEXT, uint place) {
  uint leaders = __clv_broadcast(__clv, place);
  if (leaders != place) {
    __clv->exchange[1] = __CLV_FUNCTION_END;
    __clv_record(__clv->report, place == __CLV_FUNCTION_END ? leaders : place, __CLV_KIND_DIVERGENCE, 0, __clv->item, leaders, place);
  }
  __clv_full_barrier();
  uint agreed = __clv->exchange[1];
#if __CLV_HAS_ASYNC_COPIES
  if (agreed != leaders) __clv->copy_count = 0;
#endif
  return agreed;
}
