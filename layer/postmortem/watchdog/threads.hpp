// The process's threads, as /proc shows them.
#pragma once

#include <sys/types.h>

#include <optional>
#include <set>
#include <string>

namespace clvet::watchdog {

using ThreadIds = std::set<pid_t>;

/// Empty when /proc cannot be read.
ThreadIds list_threads();

/// A description of the threads that is the same at two moments only if none of the application's ran in between.
/// Nothing when one of them could wake by itself. Those in `blocked` are known to be stuck in OpenCL.
std::optional<std::string> standstill(const ThreadIds& blocked, const ThreadIds& of_drivers);

}  // namespace clvet::watchdog
