#pragma once

#include <string>

#include "cli/formats/report.hpp"

namespace clvet::cli {

/// The card's anchor is the finding's fingerprint.
std::string finding_card(const MergedFinding& finding, const Report& report);

}  // namespace clvet::cli
