// Finds the object of a pointer that was kept in memory or made from an integer, by its address.

// An invalid address is blamed on an object that lies within this many bytes.
#define __CLV_NEARBY 65536

__CLV_INLINE ulong __clv_distance(__clv_object object, ulong address, ulong width) {
  if (__clv_holds(object.size, address - object.base, width)) return 0;
  if (address < object.base) return 2 * (object.base - address) + 1;
  return address - object.base < object.size ? 1 : 2 * (address - object.base - object.size) + 2;
}

// Gives the object as a pointer into `space` sees it, or nothing if such a pointer cannot reach it.
__CLV_INLINE __clv_object __clv_seen_from(__clv_object object, uint space) {
  uint own = __clv_space(object);
#if __CLV_GENERIC
  if (space == __CLV_SPACE_GENERIC) {
    if (own == __CLV_SPACE_GLOBAL) return __clv_converted(object, __global, );
    if (own == __CLV_SPACE_LOCAL) return __clv_converted(object, __local, );
    if (own == __CLV_SPACE_PRIVATE) return __clv_converted(object, __private, );
  }
#endif
  return own == space ? object : __clv_nothing();
}

// The table is sorted. Gives the last allocation that starts at or below the address, or else the first.
__CLV_INLINE __clv_object __clv_allocation_at(__global const ulong* table, ulong count, ulong address) {
  if (count == 0) return __clv_nothing();
  ulong low = 0;
  for (ulong high = count; high - low > 1;) {
    ulong middle = (low + high) / 2;
    if (table[middle * __CLV_ALLOCATION_WORDS] <= address) low = middle;
    else high = middle;
  }
  __global const ulong* entry = table + low * __CLV_ALLOCATION_WORDS;
  return __clv_make(entry[0], entry[1], (uint)entry[2]);
}

// Gives the allocation that the table has for the address, unless it has been freed since.
__CLV_INLINE __clv_object __clv_listed_allocation_at(__clv_allocations allocations, ulong address) {
  __clv_object listed = __clv_allocation_at(allocations.table, allocations.table_count, address);
  __global const ulong* stale = allocations.amendments + allocations.amended_count * __CLV_ALLOCATION_WORDS;
  return __clv_allocation_at(stale, allocations.stale_count, listed.base).base == listed.base ? __clv_nothing() : listed;
}

__CLV_OUTLINE __clv_object __clv_look_up(const __private __clv_object* known, __clv_allocations allocations, bool lenient,
                                         uint space, ulong address, ulong width) {
  __clv_object nearest = __clv_nothing();
  ulong least = 2 * __CLV_NEARBY;
  for (uint i = 0; i < __CLV_OBJECTS + 2 && least != 0; i++) {
    __clv_object candidate;
    if (i < __CLV_OBJECTS) candidate = known[i];
    else if (i == __CLV_OBJECTS) candidate = __clv_allocation_at(allocations.amendments, allocations.amended_count, address);
    else candidate = __clv_listed_allocation_at(allocations, address);
    candidate = __clv_seen_from(candidate, space);
    ulong distance = __clv_distance(candidate, address, width);
    if (candidate.size != 0 && distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  return least > 1 && lenient && address != 0 ? __clv_unbounded() : nearest;
}

__CLV_INLINE __clv_object __clv_resolve(__CLV_CONTEXT, __clv_object object, uint space, ulong address, ulong width) {
  if (object.id != __CLV_UNTRACED) return object;
  uint spaces = space == __CLV_SPACE_GENERIC ? ~(1u << __CLV_SPACE_CONSTANT) : 1u << space;
  bool lenient = (__clv->lenient_spaces & spaces) != 0;
  return __clv_look_up(__clv->known, __clv->allocations, lenient, space, address, width);
}

__CLV_INLINE void __clv_begin_lookup(__CLV_CONTEXT, __private __clv_object* known, __clv_allocations allocations,
                                     uint lenient_spaces) {
  for (uint i = 0; i < __CLV_OBJECTS; i++) known[i] = __clv_nothing();
  __clv->known = known;
  __clv->allocations = allocations;
  __clv->lenient_spaces = lenient_spaces;
}
