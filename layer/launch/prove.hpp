#pragma once

#include "layer/model/launch.hpp"

namespace clvet::launch {

/// Gives a snapshot its verdict, or the reason why it has none. It reads nothing but the snapshot, so it needs no lock.
void prove(Launch& launch);

}  // namespace clvet::launch
