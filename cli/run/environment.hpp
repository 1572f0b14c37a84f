// These variables put the layer into a program and its descendants.
#pragma once

#include <string>

#include "cli/support/variables.hpp"

namespace clvet::cli {

/// Adds the preload, the layer and the shim to what the user has set. Throws Misuse when the layer cannot be loaded.
Variables injection_variables();

/// Returns the file that `libOpenCL.so.1` stands for outside clvet, or nothing when the machine has no loader.
std::string system_loader();

}  // namespace clvet::cli
