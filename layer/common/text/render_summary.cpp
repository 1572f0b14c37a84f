#include <fmt/format.h>

#include <map>

#include "clvet/log_format.hpp"
#include "clvet/text.hpp"

namespace clvet {
namespace {

std::string findings_line(const SummaryRecord& summary, bool color) {
  const std::string errors = counted(summary.errors, "error");
  const std::string warnings = counted(summary.warnings, "warning");
  return fmt::format("clvet: {}, {}, {}{} in {}\n", tinted(errors, summary.errors > 0 ? Tint::red : Tint::green, color),
                     tinted(warnings, Tint::yellow, color && summary.warnings > 0), counted(summary.notes, "note"),
                     summary.suppressed > 0 ? fmt::format(", {} suppressed", summary.suppressed) : "",
                     counted(summary.calls, "OpenCL call"));
}

std::string launches_line(const LaunchCounts& launches, bool color) {
  const std::string unchecked = fmt::format("{} unchecked", launches.unchecked);
  return fmt::format("clvet: {}: {} proven, {} instrumented, {}, {} refused\n",
                     counted(launches.total(), "launch", "launches"), launches.proven, launches.instrumented,
                     tinted(unchecked, Tint::yellow, color && launches.unchecked > 0), launches.refused);
}

std::string checks_off_lines(const std::vector<CheckOff>& off, bool color) {
  std::map<std::string, std::vector<std::string>> ids_by_reason;
  for (const CheckOff& check : off) ids_by_reason[printable(check.reason)].push_back(printable(check.id));
  std::string lines;
  for (const auto& [reason, ids] : ids_by_reason) {
    lines += tinted(fmt::format("clvet: off ({}): {}", reason, fmt::join(ids, ", ")), Tint::faint, color) + '\n';
  }
  return lines;
}

}  // namespace

std::string render_summary(const SummaryRecord& summary, bool color) {
  std::string text = findings_line(summary, color) + launches_line(summary.launches, color);
  if (summary.not_checked > 0) {
    text += fmt::format("clvet: {} not checked; 'clvet report --id not-checked' says what and why\n",
                        counted(summary.not_checked, "thing was", "things were"));
  }
  text += checks_off_lines(summary.off, color);
  for (const SuppressionUse& use : summary.suppressions) {
    if (use.hits > 0) continue;
    text +=
        fmt::format("clvet: unused suppression at {}:{} ({})\n", printable(use.file), use.line, printable(use.reason));
  }
  return text;
}

}  // namespace clvet
