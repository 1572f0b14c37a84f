// Baselines and generated suppressions let users accept findings that are already known.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "cli/log/log.hpp"

namespace clvet::cli {

/// A baseline keeps only this much of an old finding.
struct KnownFinding {
  static constexpr size_t kHashes = 3;

  std::array<uint64_t, kHashes> hashes{};  // of its place, its kind and its origin
  Severity severity = Severity::error;
};

std::vector<KnownFinding> known_findings(const Log& baseline);

/// Each old finding excuses one new finding that is no graver: the one at the same place, or else one of its kind whose
/// lines have moved, or else one from the same code that is worded differently. Returns how many were removed.
uint64_t remove_known(std::vector<MergedFinding>& findings, std::vector<KnownFinding> known);

/// Returns a suppression file with the narrowest entry for each error and warning.
std::string suppressions_for(const std::vector<MergedFinding>& findings);

}  // namespace clvet::cli
