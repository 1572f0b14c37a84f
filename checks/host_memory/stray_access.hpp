// What the three checks of the host's own accesses say alike.
#pragma once

#include "checks/check.hpp"
#include "layer/host/guard/stray.hpp"

namespace clvet::checks {

/// "reads" or "writes", or "has changed" when the bytes were only compared.
const char* deed_of(const guard::StrayAccess& stray);

/// Adds the finding, with its place and where the byte lies within `whole`, such as "the mapping".
Finding& add_stray_finding(const guard::StrayAccess& stray, const std::string& message, std::string_view whole,
                           Findings& out);

}  // namespace clvet::checks
