// Asks clvet-debuginfo about places in the application's code.
#pragma once

#include <optional>

#include "common/kernel/debug_protocol.hpp"

namespace clvet {

/// Returns nothing if the program failed or took too long. Call it with no lock held but the symbolizer's.
std::optional<DebugResponse> ask_debug_information(const DebugRequest& request);

}  // namespace clvet
