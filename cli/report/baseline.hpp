// Baselines and generated suppressions let users accept findings that are already known.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/log/log.hpp"

namespace clvet::cli {

/// A baseline keeps only these hashes of an old finding.
struct KnownFinding {
  uint64_t identity = 0;
  uint64_t kind = 0;
};

std::vector<KnownFinding> known_findings(const Log& baseline);

/// Each old finding excuses one new finding: the one at the same place, or else one of its kind whose lines have moved.
/// Returns how many were removed.
uint64_t remove_known(std::vector<MergedFinding>& findings, const std::vector<KnownFinding>& known);

/// Returns a suppression file with the narrowest entry for each error and warning.
std::string suppressions_for(const std::vector<MergedFinding>& findings);

}  // namespace clvet::cli
