#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "cli/formats/formats.hpp"
#include "common/base/text.hpp"

namespace clvet::cli {
namespace {

std::string run_heading(const Log& log) {
  if (log.processes.empty()) return "";
  const Process& first = log.processes.front();
  std::string text =
      fmt::format("clvet: run {} of '{}', mode {}", first.origin.run, command_of(first), name_of(first.start.mode));
  if (!first.start.time.empty()) text += ", started " + first.start.time;
  if (log.process_count > 1) text += ", and " + counted(log.process_count - 1, "more process", "more processes");
  text = printable(text) + '\n';
  for (const DeviceRecord& device : log.devices) {
    text +=
        printable(fmt::format("clvet: device {} ({}, driver {})", device.name, device.platform, device.driver)) + '\n';
  }
  return text;
}

std::string closing_lines(const Report& report, TextStyle style) {
  const bool all_finished = std::ranges::all_of(report.log.processes, &Process::finished);
  const SummaryRecord& summary = report.summary;
  std::string text;
  if (all_finished || summary.calls > 0) {
    text = render_summary(summary, style.color) + render_checks_off(summary, /*by_options=*/true, style.color);
    if (!all_finished) text += "clvet: the calls and launches of processes that wrote no summary are not counted\n";
  } else {
    text = fmt::format("clvet: {}, {}, {} before the log ends\n", counted(summary.errors, "error"),
                       counted(summary.warnings, "warning"), counted(summary.notes, "note"));
    if (summary.not_checked > 0) text += "clvet: some things were not checked; '--id not-checked' says what and why\n";
  }
  if (report.known)
    text += fmt::format("clvet: left out {} that the baseline has too\n", counted(*report.known, "finding"));
  if (!style.notes && summary.notes > 0)
    text += fmt::format("clvet: '--severity note' shows {}\n", counted(summary.notes, "note"));
  return text;
}

std::string table_text(const Table& table, bool color) {
  std::vector<size_t> widths;
  for (const std::vector<std::string>& row : table.rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], printable(row[column]).size());
  }
  std::string text = tinted(printable(table.title), Tint::bold, color) + '\n';
  for (const std::vector<std::string>& row : table.rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      if (widths[column] > 0)
        text += fmt::format("  {:<{}}", printable(row[column]), column + 1 < row.size() ? widths[column] : 1);
    }
    text += '\n';
  }
  return text + '\n';
}

class TextReport {
 public:
  TextReport(const Report& report, TextStyle style) : report_(report), style_(style) {}

  std::string render() {
    for (const Review& review : report_.reviews) add_review(review);
    if (!report_.object.empty()) add_heading("History of " + report_.object);
    for (const Table& table : report_.history) text_ += table_text(table, style_.color);

    bool needs_heading = !report_.reviews.empty();
    for (const MergedFinding& finding : report_.log.findings) {
      if (!finding.folded_under.empty()) continue;
      if ((finding.record.severity == Severity::note && !style_.notes) || shown_.contains(&finding)) continue;
      if (std::exchange(needs_heading, false)) add_heading("Other findings");
      add_finding(finding);
    }
    return text_ + run_heading(report_.log) + closing_lines(report_, style_);
  }

 private:
  void add_heading(std::string_view heading) { text_ += tinted(printable(heading), Tint::bold, style_.color) + '\n'; }

  /// A finding is shown in full the first time, and by its first line when another process has it too.
  void add_finding(const MergedFinding& finding) {
    std::string text = render_text(record_to_show(finding, report_.log), style_.color);
    const std::span all(report_.log.findings);
    for (const MergedFinding& next : all.subspan(&finding - all.data() + 1)) {
      if (next.folded_under != finding.fingerprint) break;
      text += "  " + render_follow_on(next.record, style_.color) + '\n';
    }
    text_ += (shown_.insert(&finding).second ? text : text.substr(0, text.find('\n') + 1)) + '\n';
  }

  void add_review(const Review& review) {
    text_ += fmt::format("clvet: {}\n\n", tinted(printable(headline_of(review)), Tint::red, style_.color));
    if (const MergedFinding* crash = report_.find(review.crash)) add_finding(*crash);
    bool is_first = true;
    for (const Suspect& suspect : review.suspects) {
      const MergedFinding* finding = report_.find(suspect.fingerprint);
      if (finding == nullptr) continue;
      add_heading(fmt::format("{} cause, because {}",
                              std::exchange(is_first, false) ? "Most likely" : "Another possible", suspect.reason));
      add_finding(*finding);
    }
    for (const std::string& line : running_lines(review.recording)) text_ += "clvet: " + printable(line) + "\n\n";
    for (const Table& table : tables_of(review.recording)) text_ += table_text(table, style_.color);
  }

  const Report& report_;
  TextStyle style_;
  std::set<const MergedFinding*> shown_;
  std::string text_;
};

}  // namespace

std::string as_text(const Report& report, TextStyle style) {
  return report.log.records == 0 ? "" : TextReport(report, style).render();
}

}  // namespace clvet::cli
