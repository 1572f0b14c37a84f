// Watches over mappings, from the map until long after the unmap. Call these with no lock held, but for the last.
#pragma once

#include "layer/model/events.hpp"

namespace clvet::guard {

/// For a map that the driver has finished. It may change the mapping's pointer to that of a shadow.
void watch_mapping(const Command& command);

/// Before an unmap is forwarded. `call` is null for SVM.
void close_mapping(const Command& command, call::EnqueueUnmapMemObject* call);

/// After the driver has answered.
void retire_mapping(const Command& command, bool accepted);

/// For an object that is destroyed with mappings open. The caller holds the state's lock.
void retire_mappings_of(const Memory& memory);

}  // namespace clvet::guard
