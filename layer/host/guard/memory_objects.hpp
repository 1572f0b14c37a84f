// These observers keep the watched ranges in step with memory objects that are made from host memory.
#pragma once

#include "layer/model/events.hpp"

namespace clvet::guard {

/// Lifts the protection of host memory that the driver is about to copy, or to take for its own.
void before_creation(ByteRange host_bytes, cl_mem_flags flags);
void after_creation(cl_mem handle, const void* host_pointer, cl_mem_flags flags);
void on_destroyed(ObjectDestroyed& event);

template <class Call>
void on_creating(Forwarding<Call>& event) {
  if (event.call.host_ptr == nullptr) return;
  uint64_t size = 1;
  if constexpr (requires { event.call.size; }) size = event.call.size;
  before_creation(ByteRange::sized(to_word(event.call.host_ptr), size), event.call.flags);
}

template <class Call>
void on_created(Returned<Call>& event) {
  if (event.call.host_ptr != nullptr) after_creation(event.result, event.call.host_ptr, event.call.flags);
}

}  // namespace clvet::guard
