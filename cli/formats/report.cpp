#include "cli/formats/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/base/text.hpp"

namespace clvet::cli {
namespace {

std::string processes_of(const MergedFinding& finding) {
  constexpr size_t kMaxNamed = 16;
  if (finding.process_count > kMaxNamed || finding.origins.size() < finding.process_count) {
    return counted(finding.process_count, "process", "processes");
  }
  const bool ranked =
      std::ranges::all_of(finding.origins, [](const RecordOrigin& origin) { return origin.rank.has_value(); });
  std::set<int> numbers;
  for (const RecordOrigin& origin : finding.origins) numbers.insert(ranked ? *origin.rank : origin.pid);
  return fmt::format("{}{} {}", ranked ? "rank" : "pid", numbers.size() > 1 ? "s" : "", fmt::join(numbers, ", "));
}

}  // namespace

const MergedFinding* Report::find(const std::string& fingerprint) const {
  const auto found = std::ranges::find(log.findings, fingerprint, &MergedFinding::fingerprint);
  return found == log.findings.end() ? nullptr : &*found;
}

std::string occurrences_of(const MergedFinding& finding, const Log& log) {
  const bool has_rank = !finding.origins.empty() && finding.origins.front().rank;
  const bool names_processes = log.process_count > 1 || has_rank;
  if (finding.count == 1 && !names_processes) return "";
  return fmt::format("seen {}{}", finding.count == 1 ? "once" : counted(finding.count, "time"),
                     names_processes ? ", in " + processes_of(finding) : "");
}

std::string describe(const UnprovenReason& unproven) {
  if (unproven.at.line == 0) return unproven.reason;
  const std::string access = marked_line(unproven.at).marked;
  return fmt::format("{} at {}: {}", access.empty() ? "the access" : access, unproven.at.place(), unproven.reason);
}

FindingRecord record_to_show(const MergedFinding& finding, const Log& log) {
  FindingRecord record = finding.record;
  if (std::string occurrences = occurrences_of(finding, log); !occurrences.empty()) {
    record.details.push_back(std::move(occurrences));
  }
  if (finding.regions.size() > 1) record.region = fmt::format("{}", fmt::join(finding.regions, ", "));
  return record;
}

}  // namespace clvet::cli
