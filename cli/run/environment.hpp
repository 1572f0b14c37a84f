// The variables that put the layer into a program and its descendants.
#pragma once

#include <string>

#include "cli/support/variables.hpp"

namespace clvet::cli {

/// All three ways in, on top of what the user has set. Throws Misuse when the layer cannot be loaded.
Variables injection_variables();

/// The file that `libOpenCL.so.1` stands for outside clvet; empty when the machine has no loader.
std::string system_loader();

}  // namespace clvet::cli
