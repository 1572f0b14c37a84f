// Events, and the ways in which an application learns that commands are complete.
#pragma once

#include <memory_resource>
#include <vector>

#include "layer/model/events.hpp"
#include "layer/model/finding.hpp"

namespace clvet::track {

void succeeded(const call::CreateUserEvent& call, cl_event event);
void begin(call::SetUserEventStatus& call, State& state, Findings& found);
void succeeded(const call::GetEventInfo& call, cl_int);
void succeeded(const call::GetEventProfilingInfo& call, cl_int);

/// What the call will have waited for when it returns.
void add_awaited(const call::Finish& call, State& state, std::pmr::vector<Position>& positions);
void add_awaited(const call::WaitForEvents& call, State& state, std::pmr::vector<Position>& positions);

/// The application now knows these to be complete. Call it with no lock held.
void complete(std::span<const Position> positions, bool in_callback = false);

}  // namespace clvet::track
