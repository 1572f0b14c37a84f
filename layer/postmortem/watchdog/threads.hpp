// These functions read the state of the process's threads from /proc.
#pragma once

#include <sys/types.h>

#include <optional>
#include <set>
#include <string>

namespace clvet::watchdog {

using ThreadIds = std::set<pid_t>;

/// The set is empty when /proc cannot be read.
ThreadIds list_threads();

/// Gives a text that is the same at two moments only if none of the application's threads ran in between, or nothing
/// when one of them could wake by itself. Those in `blocked` are known to be stuck in OpenCL.
std::optional<std::string> describe_idle_threads(const ThreadIds& blocked, const ThreadIds& of_drivers);

}  // namespace clvet::watchdog
