#pragma once

#include <cstdint>
#include <map>

#include "common/formats/log_format.hpp"

namespace clvet {

/// Counts what became of this process's findings, for its summary.
class FindingCounter {
 public:
  void count_reported(const FindingRecord& finding);
  void count_suppressed(size_t suppression);
  void count_paused() { ++counts_.suppressed; }

  void add_to(SummaryRecord& summary) const;

 private:
  SummaryRecord counts_;
  std::map<size_t, uint64_t> hits_;  // by the index of the suppression
};

}  // namespace clvet
