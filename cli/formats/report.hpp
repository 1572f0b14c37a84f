// Every format shows the report that this file describes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/formats/difference_map.hpp"
#include "cli/log/log.hpp"
#include "cli/review/review.hpp"
#include "cli/review/tables.hpp"

namespace clvet::cli {

struct Report {
  Log log;  // its findings in the order to show them: errors first
  SummaryRecord summary;
  std::optional<uint64_t> known;  // how many findings a baseline took away
  std::vector<Review> reviews;
  std::string object;                         // when the report is about one object
  std::vector<Table> history;                 // the calls on that object
  std::map<std::string, DifferenceMap> maps;  // by the fingerprint of a finding of `clvet diff`

  const MergedFinding* find(const std::string& fingerprint) const;
};

/// Returns text such as "seen 12 times, in ranks 0, 1", or nothing for one sighting in a run of one process.
std::string occurrences_of(const MergedFinding& finding, const Log& log);

/// Returns text such as "x[column[j]] at spmv.cl:7:12: its index is loaded from 'column'".
std::string describe(const UnprovenReason& unproven);

/// Returns the record with its occurrences added to the details.
FindingRecord record_to_show(const MergedFinding& finding, const Log& log);

}  // namespace clvet::cli
