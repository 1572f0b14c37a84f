// Tracks events, and the ways in which an application learns that commands are complete.
#pragma once

#include <memory_resource>
#include <vector>

#include "layer/track/tracker.hpp"

namespace clvet::track {

void record(const call::CreateUserEvent& call, cl_event event);
void begin(const call::SetUserEventStatus& call, const LockedState& lock, Aftermath& aftermath);
void record(const call::GetEventInfo& call, cl_int);
void record(const call::GetEventProfilingInfo& call, cl_int);

/// Lists what the call will have waited for when it returns.
void add_awaited(const call::Finish& call, const LockedState& lock, std::pmr::vector<Position>& positions);
void add_awaited(const call::WaitForEvents& call, const LockedState& state, std::pmr::vector<Position>& positions);

/// The application now knows these to be complete. Call it with no lock held.
void complete(std::span<const Position> positions, bool in_callback = false);

}  // namespace clvet::track
