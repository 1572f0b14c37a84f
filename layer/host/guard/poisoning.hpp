// This finds bytes that the host passes on without having written them, by the pattern of host/poison.hpp, and has the
// state record them as unwritten. The caller holds the state's lock.
#pragma once

#include "layer/model/command.hpp"
#include "layer/model/state.hpp"

namespace clvet::guard {

/// Call this before the command is forwarded, because the state then counts a mapping for writing as written.
void plan_poisoning(const Command& command, const State& state);

/// Call this once the driver has filled the mapping, or the driver would overwrite the pattern.
void poison_mapping(const Mapping& mapping);

/// Search before the unmap is forwarded, while the bytes can be read. Record only once the driver has accepted it.
void find_unwritten_in_mapping(const Mapping& mapping);
void record_unwritten_of_mapping(const Mapping& mapping, const Memory& memory, const LockedState& lock);

/// Call these once the driver has accepted a command, or has made an object with CL_MEM_COPY_HOST_PTR.
void record_unwritten_of_upload(const Command& command, const LockedState& lock);
void record_unwritten_of_copy(const Memory& created, const void* source, const LockedState& lock);

}  // namespace clvet::guard
