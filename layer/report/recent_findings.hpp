// Keeps the latest findings, so that a test framework can quote them.
#pragma once

#include <string>

#include "common/formats/record.hpp"

namespace clvet::recent_findings {

void install();

size_t count_of(Severity severity);
/// Returns an empty string for a finding that is no longer kept.
std::string text_of(Severity severity, size_t index);

}  // namespace clvet::recent_findings
