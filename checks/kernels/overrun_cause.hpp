// Ties a bad access to the findings that it follows from, and looks for its cause if it stands on its own.
#pragma once

#include "checks/check.hpp"
#include "layer/model/events/device.hpp"

namespace clvet::checks {

/// The finding must have its launch, and the fault a known object.
void trace_overrun(Finding& finding, const KernelFault& fault);

}  // namespace clvet::checks
