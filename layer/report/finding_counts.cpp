#include "layer/report/finding_counts.hpp"

#include "common/formats/catalog.hpp"
#include "layer/report/suppression_file.hpp"

namespace clvet {

void FindingCounter::count_reported(const FindingRecord& finding) {
  if (finding.severity == Severity::error) ++counts_.errors;
  if (finding.severity == Severity::warning) ++counts_.warnings;
  if (finding.severity == Severity::note) ++counts_.notes;
  if (finding.id == name_of(CheckId::not_checked)) ++counts_.not_checked;
  if (!finding.follows.empty()) ++counts_.follow_ons;
}

void FindingCounter::count_suppressed(size_t suppression) {
  ++hits_[suppression];
  ++counts_.suppressed;
}

void FindingCounter::add_to(SummaryRecord& summary) const {
  summary.errors = counts_.errors;
  summary.warnings = counts_.warnings;
  summary.notes = counts_.notes;
  summary.suppressed = counts_.suppressed;
  summary.not_checked = counts_.not_checked;
  summary.follow_ons = counts_.follow_ons;
  const Suppressions& file = suppressions();
  for (size_t index = 0; index < file.entries.size(); ++index) {
    const Suppression& entry = file.entries[index];
    const uint64_t hits = hits_.contains(index) ? hits_.at(index) : 0;
    summary.suppressions.push_back({.file = file.path, .line = entry.line, .reason = entry.reason, .hits = hits});
  }
}

}  // namespace clvet
