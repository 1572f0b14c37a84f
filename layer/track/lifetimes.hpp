// Retains, releases, and the queries that hand out a handle.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "layer/model/events.hpp"
#include "layer/model/finding.hpp"

namespace clvet::track {

/// Counts a retain or a release before it is forwarded, because the driver may reuse the address at once.
void count_reference(const CallFrame& frame, State& state, Findings& found,
                     std::vector<std::shared_ptr<Object>>& destroyed);

/// After a clGet*Info: the application may use the objects it was told of, though it has released them.
void note_query(cl_uint name, const void* value, size_t size);

/// Remembers that a create call returned NULL.
void note_failed_creation(const CallFrame& frame);

}  // namespace clvet::track
