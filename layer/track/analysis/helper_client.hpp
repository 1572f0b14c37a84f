// Gets the helper's answer about a program, from the disk cache if it can.
#pragma once

#include <optional>
#include <vector>

#include "layer/track/analysis/analysis.hpp"

namespace clvet {

/// Makes no driver call, so the outcome may be `needs_macros`.
HelperResponse ask_helper(const Sources& sources, const CompilerTarget& target, const std::optional<TwinRequest>& twin);

/// Goes on from such a response, probing the driver, until the outcome is `done` or `failed`.
HelperResponse supply_macros(HelperResponse response, const Sources& sources, const CompilerTarget& target,
                             const std::optional<TwinRequest>& twin, cl_context context);

}  // namespace clvet
