// This module stops loops that run on after a bad access has been skipped.

// Once one work-item has been stopped, the others get fewer trips, so that a large launch ends soon too.
#define __CLV_MAX_TRIPS 65536u
#define __CLV_MAX_TRIPS_OF_FOLLOWERS 256u
#define __CLV_STOPPED 0xffffffffu
#define __CLV_GROUP_TRIPS_PER_POLL 16384u

// Gives the new count of trips.
__CLV_COLD uint __clv_count_trip(__global uint* report, ulong item, uint slot, uint trips) {
  if (trips == __CLV_STOPPED) return trips;
  volatile __global uint* has_stopped = report + __CLV_STOPPED_WORD;
  if (trips < __CLV_MAX_TRIPS_OF_FOLLOWERS || (trips < __CLV_MAX_TRIPS && *has_stopped == 0)) return trips + 1;
  *has_stopped = 1;
  __clv_record_lowest(report, slot, __CLV_KIND_LOOP_STOPPED, 0, item, 0, 0);
  return __CLV_STOPPED;
}

// This is for a loop without barriers, which a work-item can leave alone.
__CLV_INLINE bool __clv_item_goes_on(__CLV_CONTEXT, uint slot, bool condition) {
  if (__clv_likely(__clv->trips_since_skip == 0) || !condition) return condition;
  __clv->trips_since_skip = __clv_count_trip(__clv->report, __clv->item, slot, __clv->trips_since_skip);
  return __clv->trips_since_skip != __CLV_STOPPED;
}

__CLV_COLD bool __clv_poll_skips(__global uint* report, ulong item, uint slot) {
  if (*(volatile __global uint*)(report + __CLV_SKIPPED_WORD) == 0) return false;
  __clv_record_lowest(report, slot, __CLV_KIND_LOOP_STOPPED, 0, item, 0, 0);
  return true;
}

// A group must leave a loop with barriers together. Its members count the same trips, and at the same trip they all
// read whether the launch has skipped an access. If a skip keeps the loop going, it lies many barriers back.
__CLV_INLINE bool __clv_group_goes_on(__CLV_CONTEXT, uint slot, uint trips, bool condition) {
  if (__clv_likely(trips % __CLV_GROUP_TRIPS_PER_POLL != 0) || !condition) return condition;
  return !__clv_poll_skips(__clv->report, __clv->item, slot);
}
