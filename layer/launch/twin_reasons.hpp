// Works out why a launch needs a twin, for `clvet report --launches`.
#pragma once

#include "layer/model/launch.hpp"

namespace clvet::launch {

/// The launch has a verdict. Call it with no lock held.
void note_twin_reasons(const Launch& launch);

}  // namespace clvet::launch
