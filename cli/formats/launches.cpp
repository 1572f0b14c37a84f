#include <fmt/format.h>

#include <algorithm>
#include <map>
#include "cli/formats/formats.hpp"
#include "common/base/text.hpp"

namespace clvet::cli {

std::string as_list_of_launches(const Report& report, bool color) {
  const SummaryRecord& summary = report.summary;
  std::multimap<std::string_view, const UnprovenReason*> reasons;
  for (const UnprovenReason& unproven : summary.unproven) reasons.emplace(unproven.kernel, &unproven);

  std::string text;
  for (const auto& [name, counts] : summary.kernels) {
    text += fmt::format("{}: {}: {} proven, {} instrumented, {} unchecked, {} refused\n",
                        tinted(printable(name), Tint::bold, color), counted(counts.total(), "launch", "launches"),
                        counts.proven, counts.instrumented, counts.unchecked, counts.refused);
    for (auto [entry, end] = reasons.equal_range(name); entry != end; ++entry) {
      const UnprovenReason& unproven = *entry->second;
      text += printable(fmt::format("  {}: {}", unproven.outcome, describe(unproven))) + '\n';
    }
  }
  if (!std::ranges::all_of(report.log.processes, &Process::finished)) {
    text += "clvet: the launches of processes that wrote no summary are not counted\n";
  }
  return text.empty() ? "clvet: no kernel was launched\n" : text;
}

}  // namespace clvet::cli
