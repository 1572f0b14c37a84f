// The three checks of the host's own accesses share this wording.
#pragma once

#include "checks/check.hpp"
#include "layer/model/events/host_memory.hpp"

namespace clvet::checks {

/// Gives "reads" or "writes", or "has changed" when the bytes were only compared.
const char* verb_of(const AccessViolation& violation);

/// Adds the finding, with its place and where the byte lies within `whole`, such as "the mapping".
Finding& add_violation_finding(const AccessViolation& violation, const std::string& message, std::string_view whole,
                               Findings& out);

}  // namespace clvet::checks
