// Describes a launch as a finding shows it.
#pragma once

#include "common/formats/record.hpp"
#include "layer/model/launch.hpp"

namespace clvet {

/// The caller holds the state's lock.
LaunchRecord record_of(const Launch& launch);

}  // namespace clvet
