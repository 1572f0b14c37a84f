// This gathers what the `crash` check needs to explain a death.
#pragma once

#include <span>

#include "layer/model/events/postmortem.hpp"

namespace clvet::crash {

/// Writes the finding. Only the reporting copy may call it, since it is not async-signal-safe.
void describe_crash(const FatalSignal& fatal, std::span<const uintptr_t> stack);

/// Keeps, while the process lives, what describe_crash will need.
void collect_evidence();

}  // namespace clvet::crash
