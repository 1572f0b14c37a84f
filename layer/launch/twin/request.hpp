#pragma once

#include "common/kernel/twin_source.hpp"
#include "layer/model/command.hpp"

namespace clvet::twin {

/// Returns what a twin has to check for this launch, which has a verdict. Call it with no lock held.
TwinRequest request_for(const Command& command);

}  // namespace clvet::twin
