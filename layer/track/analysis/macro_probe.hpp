// Finds what a driver's compiler predefines by running a small kernel, and remembers the answers.
#pragma once

#include <string>
#include <vector>

#include "layer/track/analysis/analysis.hpp"

namespace clvet {

std::vector<MacroAnswer> known_macros(const CompilerTarget& target, const std::string& options);

/// Builds and runs a probe in the application's context, and adds its answers to those known.
bool probe_macros(const CompilerTarget& target, const std::string& options, const std::string& source,
                  cl_context context);

}  // namespace clvet
