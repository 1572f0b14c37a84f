// Bytes that the host passes on without having written them. They are known by the pattern of host/unwritten.hpp, and
// go back into Storage::unwritten. The caller holds the state's lock.
#pragma once

#include "layer/model/command.hpp"
#include "layer/model/state.hpp"

namespace clvet::guard {

/// Attached to a storage: the latest call that brought it such bytes.
struct HostGap {
  ByteRange bytes;  // in the storage, from the first such byte to the last
  CallStack call_stack;
  bool by_mapping = false;
};

/// Before any command is forwarded, since the state then takes a mapping for writing as written.
void plan_marks(const Command& command, const State& state);

/// Once the driver has filled the mapping.
void mark_mapping(const Mapping& mapping);

/// Before the unmap is forwarded, and after the driver has taken it.
void find_gaps_in_mapping(Mapping& mapping);
void keep_gaps_of_mapping(const Mapping& mapping, const Memory& memory);

/// After the driver has taken a command, or made an object with CL_MEM_COPY_HOST_PTR.
void keep_gaps_of_upload(const Command& command);
void keep_gaps_of_copy(const Memory& created, const void* source);

}  // namespace clvet::guard
