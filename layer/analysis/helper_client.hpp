// Gets the helper's answer about a program, from the disk cache if it can.
#pragma once

#include <optional>
#include <vector>

#include "layer/analysis/analysis.hpp"

namespace clvet {

/// Makes no driver call, so the outcome may be `needs_macros`.
HelperResponse ask_helper(const Sources& sources, const CompilerTarget& target, const std::optional<TwinRequest>& twin);

/// Goes on from such a response, probing the driver, until the outcome is `done` or `failed`.
HelperResponse supply_macros(HelperResponse response, const Sources& sources, const CompilerTarget& target,
                             const std::optional<TwinRequest>& twin, cl_context context);

/// The first of the files that is gone or has other contents now.
const IncludedFile* first_changed(const std::vector<IncludedFile>& files);

}  // namespace clvet
