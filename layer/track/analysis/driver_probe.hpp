// Asks a driver's compiler questions by running a small kernel, and remembers the answers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "layer/track/analysis/analysis.hpp"

namespace clvet {

/// Returns every answer so far that holds for builds with this unit's options.
Answers known_answers(const CompilerTarget& target, const TranslationUnit& unit);

/// Builds and runs a probe in the application's context, and adds its answers to those known. Returns the reason if it
/// fails.
std::optional<std::string> ask_driver(const CompilerTarget& target, const TranslationUnit& unit,
                                      const std::vector<Question>& questions, cl_context context);

}  // namespace clvet
