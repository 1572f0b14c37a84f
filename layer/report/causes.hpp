// Finds the earlier finding that a new one follows from.
#pragma once

#include <tsl/robin_map.h>

#include <string>

#include "layer/model/finding.hpp"

namespace clvet {

/// Adds the circumstances that hold for whole checks, to those that a check has named itself.
void add_general_causes(Finding& finding);

class CauseTable {
 public:
  struct Cause {
    std::string key;
    std::string id;
    unsigned follow_ons = 0;
  };

  /// Returns null when the finding stands on its own.
  Cause* cause_of(const Finding& finding);

  /// Call it for each finding that was logged. What a follow-on leads to is put down to its own cause.
  void add(const Finding& finding, const FindingRecord& record);

 private:
  tsl::robin_map<std::string, std::string> keys_;  // by region and circumstance
  tsl::robin_map<std::string, Cause> causes_;      // by key
};

}  // namespace clvet
