// The catalog holds what is known about each check. Its table is generated from the pages in checks/.
#pragma once

#include <span>
#include <string_view>

#include "common/formats/record.hpp"

namespace clvet {

/// The id `map-leak` is CheckId::map_leak. The numbers change when a check is added, so they are never stored.
enum class CheckId : uint8_t {
#include "generated/check_ids.inc"
};

struct CheckInfo {
  CheckId number;
  std::string_view id;
  std::string_view group;  // its folder in checks/
  Severity severity;       // the highest it reports
  Mode mode;               // the cheapest mode that runs it
  bool needs_preload;
  bool on_by_default;
  std::string_view summary;      // one sentence
  std::string_view explanation;  // Markdown: the mistake, why it matters, the repair
};

/// The checks are sorted by id, and indexed by CheckId.
std::span<const CheckInfo> all_checks();

inline const CheckInfo& info_of(CheckId check) { return all_checks()[static_cast<size_t>(check)]; }
inline std::string_view name_of(CheckId check) { return info_of(check).id; }
const CheckInfo* find_check(std::string_view id);

}  // namespace clvet
