#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <fmt/ranges.h>
#include "common/base/text.hpp"
#include "common/formats/log_format.hpp"

namespace clvet {
namespace {

std::string findings_line(const SummaryRecord& summary, bool color) {
  const std::string errors = counted(summary.errors, "error");
  const std::string warnings = counted(summary.warnings, "warning");
  return fmt::format(
      "clvet: {}, {}{}{} in {}\n", tinted(errors, summary.errors > 0 ? Tint::red : Tint::green, color),
      tinted(warnings, Tint::yellow, color && summary.warnings > 0),
      summary.follow_ons > 0 ? fmt::format(" ({} from another)", counted(summary.follow_ons, "follows", "follow")) : "",
      summary.suppressed > 0 ? fmt::format(", {} suppressed", summary.suppressed) : "",
      counted(summary.calls, "OpenCL call"));
}

std::string launches_line(const LaunchCounts& launches, bool color) {
  std::vector<std::string> shares;
  if (launches.proven > 0) shares.push_back(fmt::format("{} proven", launches.proven));
  if (launches.instrumented > 0) shares.push_back(fmt::format("{} instrumented", launches.instrumented));
  shares.push_back(
      tinted(fmt::format("{} unchecked", launches.unchecked), Tint::yellow, color && launches.unchecked > 0));
  if (launches.refused > 0) shares.push_back(fmt::format("{} refused", launches.refused));
  return fmt::format("clvet: {}: {}\n", counted(launches.total(), "launch", "launches"), fmt::join(shares, ", "));
}

bool follows_from_options(std::string_view reason) {
  return reason.starts_with("needs --") || reason.starts_with("disabled");
}

}  // namespace

std::map<std::string, std::string> checks_by_reason(const std::vector<CheckOff>& off) {
  std::map<std::string, std::string> groups;
  for (const CheckOff& check : off) {
    std::string& ids = groups[check.reason];
    ids += ids.empty() ? check.id : ", " + check.id;
  }
  return groups;
}

std::string headline_of(const UncheckedLaunches& unchecked) {
  constexpr size_t kKernelsShown = 3;
  std::string text = counted(unchecked.launches, "unchecked launch", "unchecked launches");
  for (size_t index = 0; index < std::min(kKernelsShown, unchecked.kernels.size()); ++index) {
    text += fmt::format("{} '{}'", index == 0 ? " of" : ",", unchecked.kernels[index]);
  }
  if (unchecked.kernels.size() > kKernelsShown) text += " and others";
  return text + ": " + unchecked.reason;
}

std::string render_launches(const SummaryRecord& summary, bool color) {
  if (summary.launches.total() == 0) return "";
  std::string text = launches_line(summary.launches, color);
  for (const UncheckedLaunches& unchecked : summary.unchecked) {
    text += fmt::format("clvet: {}\n", tinted(printable(headline_of(unchecked)), Tint::yellow, color));
    if (!unchecked.advice.empty()) text += fmt::format("clvet:   help: {}\n", printable(unchecked.advice));
  }
  return text;
}

std::string render_checks_off(const SummaryRecord& summary, bool by_options, bool color) {
  std::string text;
  for (const auto& [reason, ids] : checks_by_reason(summary.off)) {
    if (follows_from_options(reason) != by_options) continue;
    text += tinted(printable(fmt::format("clvet: off ({}): {}", reason, ids)), Tint::faint, color) + '\n';
  }
  return text;
}

std::string render_summary(const SummaryRecord& summary, bool color) {
  std::string text = findings_line(summary, color) + render_launches(summary, color);
  if (summary.not_checked > 0) {
    text += fmt::format("clvet: {} not checked; 'clvet report --id not-checked' says what and why\n",
                        counted(summary.not_checked, "thing was", "things were"));
  }
  text += render_checks_off(summary, /*by_options=*/false, color);
  for (const SuppressionUse& use : summary.suppressions) {
    if (use.hits > 0) continue;
    text +=
        fmt::format("clvet: unused suppression at {}:{} ({})\n", printable(use.file), use.line, printable(use.reason));
  }
  return text;
}

}  // namespace clvet
