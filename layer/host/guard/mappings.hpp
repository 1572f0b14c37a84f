// This watches mappings from the map until long after the unmap. No lock may be held, except where noted.
#pragma once

#include "layer/model/events.hpp"

namespace clvet::guard {

/// The driver must have finished the map, because this may replace the mapping's pointer with that of a staging copy.
void watch_mapping(const Command& command);

/// Gives the driver its own pointer and the host's data, before an unmap is forwarded. `call` is null for SVM.
void close_mapping(const Command& command, call::EnqueueUnmapMemObject* call);

/// Forbids all access to the staging copy if the driver has accepted the unmap.
void retire_mapping(const Command& command, bool accepted);

/// Does the same for an object that is destroyed with mappings open. The caller holds the state's lock.
void retire_mappings_of(const Memory& memory);

}  // namespace clvet::guard
