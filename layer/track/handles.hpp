// Looks up the handles among a call's arguments.
#pragma once

#include <memory_resource>
#include <vector>

#include "layer/model/events.hpp"

namespace clvet::track {

/// A longer list is a wild count, which the driver may refuse without reading it.
inline constexpr uint32_t kMaxListLength = 1 << 20;

/// Returns what the state knows about one handle.
HandleUse classify(const State& state, const void* handle, ObjectType expected);

/// Says whether an extension could have made an object at this unknown or dead address.
bool may_be_foreign(const State& state, const HandleUse& use);

/// Returns false when some handle is not sound.
bool resolve_handles(const State& state, const CallFrame& frame, std::pmr::vector<HandleUse>& handles);

}  // namespace clvet::track
