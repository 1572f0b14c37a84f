#pragma once

#include "layer/model/launch.hpp"

namespace clvet::launch {

/// Narrows the arguments that the prover and the twin get to the limits that their objects have now.
void apply_limits(Launch& launch);

}  // namespace clvet::launch
