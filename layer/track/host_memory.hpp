// The guards on host memory change the state through these functions alone.
#pragma once

#include <span>

#include "layer/model/command.hpp"
#include "layer/model/state.hpp"

namespace clvet::track {

/// Records that the application gets `pointer` from this map command, in place of the driver's own pointer.
void redirect_mapping(const Command& map, void* pointer, const LockedState& lock);

/// Records that the host passed on these ranges of the memory's storage without having written them.
void note_unwritten_by_host(const Memory& memory, std::span<const ByteRange> ranges, UnwrittenBytes::HostOrigin origin,
                            const LockedState& lock);

}  // namespace clvet::track
