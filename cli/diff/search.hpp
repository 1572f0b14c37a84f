// Looks for the first difference between two runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/diff/comparison.hpp"
#include "cli/diff/recorded_run.hpp"
#include "common/formats/record.hpp"

namespace clvet::cli {

struct SearchResult {
  std::optional<FindingRecord> finding;
  std::optional<DifferenceMap> map;
  uint64_t launches_that_agree = 0;
  std::vector<std::string> notes;  // what was let pass, or could not be compared
};

/// With `b_goes_on`, the second run is still running, so it may lack the end of the first.
SearchResult find_first_difference(const RecordedRun& a, const RecordedRun& b, double tolerance, bool b_goes_on);

}  // namespace clvet::cli
