// Runs a checked twin in a kernel's place.
#pragma once

#include <optional>
#include <string>

#include "layer/model/events.hpp"

namespace clvet::twin {

struct Attempt {
  /// Set when the launch has been dealt with, and counted in its kernel's tally.
  std::optional<cl_int> status;
  /// Otherwise the original runs. This says why no twin does; it is empty when none is needed or there is no verdict.
  std::string why_not;
};

/// Called with no lock held, for every well-formed launch of a selected kernel outside `api` mode.
Attempt launch(const call::EnqueueNDRangeKernel& call, const Command& command);

/// Reads the reports of all launches that can end without the application's help, waiting for them if need be. Nothing
/// counts as waited for afterwards. Call it Inside, with no lock held.
void collect_now();

}  // namespace clvet::twin
