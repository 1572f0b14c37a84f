// Pairs the steps of two runs.
#pragma once

#include <span>
#include <vector>

#include "cli/diff/recorded_run.hpp"

namespace clvet::cli {

/// Returns the second run's partner for each step of the first, or null where it has none.
///
/// Sequential runs pair by position, as long as the names agree. In concurrent runs a step pairs with one of its name
/// that follows the same writers of its memory and has the same inputs, or failing that with the one most like it.
std::vector<const RecordedStep*> align(std::span<const RecordedStep> first, std::span<const RecordedStep> second,
                                       bool is_concurrent);

}  // namespace clvet::cli
