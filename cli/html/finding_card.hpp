#pragma once

#include <string>

#include "cli/log/log.hpp"

namespace clvet::cli {

/// The card's anchor is the finding's fingerprint.
std::string finding_card(const MergedFinding& finding, const Log& log);

}  // namespace clvet::cli
