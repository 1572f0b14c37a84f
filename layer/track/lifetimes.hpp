// Tracks retains, releases, and the queries that hand out a handle.
#pragma once

#include <algorithm>

#include "layer/track/tracker.hpp"

namespace clvet::track {

// Retains and releases are counted before they are forwarded, because the driver may reuse the address at once.
void add_reference(uint64_t handle, const LockedState& lock);
void drop_reference(uint64_t handle, const LockedState& lock, Aftermath& aftermath);

template <class Call>
void retain(const Call& call, const LockedState& lock, Aftermath& /*aftermath*/) {
  add_reference(call.words()[0], lock);
}

template <class Call>
void release(const Call& call, const LockedState& lock, Aftermath& aftermath) {
  drop_reference(call.words()[0], lock, aftermath);
}

/// The application may use the objects that a query told it of, even if it has released them.
void lend_handles(cl_uint name, const void* value, size_t size);

template <class Call>
void record_query(const Call& call, cl_int /*status*/) {
  if (call.param_value == nullptr) return;
  lend_handles(call.param_name, call.param_value, std::min(*call.param_value_size_ret, call.param_value_size));
}

/// Remembers that a create call returned NULL.
void note_failed_creation(const CallFrame& frame);

/// In the child of a fork, what exists is the parent's to release and to wait for.
void inherit_objects();

}  // namespace clvet::track
