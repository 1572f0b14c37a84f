// What is known about each check. The table is generated from the pages in checks/.
#pragma once

#include <span>
#include <string_view>

#include "clvet/record.hpp"

namespace clvet {

struct CheckInfo {
  std::string_view id;
  std::string_view group;  // its folder in checks/
  Severity severity;       // the highest it reports
  Mode mode;               // the cheapest mode that runs it
  bool needs_preload;
  bool on_by_default;
  std::string_view summary;      // one sentence
  std::string_view explanation;  // Markdown: the mistake, why it matters, the repair
};

/// Sorted by id.
std::span<const CheckInfo> all_checks();
const CheckInfo* find_check(std::string_view id);

}  // namespace clvet
