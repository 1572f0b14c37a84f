// Tells a twin that looks up pointers where the SVM allocations are. The table of them all stays on the device. Each
// launch brings amendments: the allocations that it declares, and those made or freed since the table was written.
#pragma once

#include "layer/launch/twin/arguments.hpp"

namespace clvet::twin {

/// Registers the observers that note which allocations are made and freed.
void watch_allocations();

/// Returns false when the driver has no room. Call it with no lock held.
bool add_allocation_table(const Launch& launch, HiddenArguments& hidden);

/// Call it with the state's lock held.
void drop_allocation_table(const Object& object);

}  // namespace clvet::twin
