#pragma once

#include "layer/launch/twin/report.hpp"
#include "layer/model/events/device.hpp"

namespace clvet::twin {

/// Turns a twin's report into events for the checks. Call it with no lock held.
void check_report(const Launch& launch, const TwinSource& twin, const Report& report);

}  // namespace clvet::twin
