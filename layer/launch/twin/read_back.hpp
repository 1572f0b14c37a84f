// Reads a buffer of the application's, to explain a finding by what it holds.
#pragma once

#include <optional>
#include <string>

#include "layer/model/launch.hpp"

namespace clvet::twin {

/// Returns what an argument held when a twin ran. Returns nothing if that may have changed, or if the read could
/// wait for the application. Call it with no lock held.
std::optional<std::string> read_back(const Launch& launch, size_t parameter);

}  // namespace clvet::twin
