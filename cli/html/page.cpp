#include "cli/html/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <map>
#include "cli/formats/markup.hpp"
#include "cli/html/finding_card.hpp"
#include "cli/html/review_section.hpp"
#include "cli/review/tables.hpp"
#include "common/base/text.hpp"
#include "generated/html_style.hpp"

namespace clvet::cli {
namespace {

// The policy is a second line of defence: even if some text were not escaped, it could load and run nothing.
constexpr std::string_view kPage = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<main>
{body}</main>
</body>
</html>
)";

using NamedCount = std::pair<std::string_view, uint64_t>;

std::array<NamedCount, 4> by_verdict(const LaunchCounts& launches) {
  return {{{"proven", launches.proven},
           {"instrumented", launches.instrumented},
           {"unchecked", launches.unchecked},
           {"refused", launches.refused}}};
}

std::string tile(std::string_view style, uint64_t count, std::string_view singular, std::string_view plural) {
  return fmt::format(R"(<div class="tile {}"><b>{}</b><span class="faint">{}</span></div>)", count > 0 ? style : "",
                     count, count == 1 ? singular : plural);
}

std::string page_header(const Report& report) {
  const Log& log = report.log;
  std::string html = "<h1>clvet report</h1>";
  if (!log.processes.empty()) {
    const Process& first = log.processes.front();
    std::vector<std::string> facts{fmt::format("mode {}", name_of(first.start.mode))};
    if (!first.start.time.empty()) facts.push_back(first.start.time);
    if (log.process_count > 1) facts.push_back(counted(log.process_count, "process", "processes"));
    for (const DeviceRecord& device : log.devices) facts.push_back(device.name);
    html += fmt::format(R"(<p><code>{}</code><br><span class="faint">{}</span></p>)", escaped(command_of(first)),
                        escaped(fmt::format("{}", fmt::join(facts, " \u00b7 "))));
  }
  const SummaryRecord& summary = report.summary;
  std::string tiles = tile("error", summary.errors, "error", "errors") +
                      tile("warning", summary.warnings, "warning", "warnings") +
                      tile("note", summary.notes, "note", "notes");
  if (summary.calls > 0) {
    tiles += tile("", summary.calls, "OpenCL call", "OpenCL calls") +
             tile("", summary.launches.total(), "launch", "launches") +
             tile("unchecked", summary.launches.unchecked, "unchecked", "unchecked");
  }
  html += fmt::format(R"(<div class="tiles">{}</div>)", tiles);
  for (const std::string& problem : log.problems)
    html += fmt::format(R"(<p class="card warning">{}</p>)", escaped(problem));
  return html + '\n';
}

std::string reviews_section(const Report& report) {
  std::string html;
  for (const Review& review : report.reviews) html += review_card(review, report);
  for (const Table& table : report.history) html += fmt::format(R"(<div class="card">{}</div>)", html_table(table));
  if (html.empty()) return "";
  return fmt::format("<h2>{}</h2>\n{}", report.object.empty() ? "How it ended" : "History of " + escaped(report.object),
                     html);
}

/// Timelines come from each process's flight recorder, or else from the trace of the process that logged last.
std::string timelines_section(const Report& report) {
  std::string html;
  for (const Review& review : report.reviews)
    html += timeline_card(review.recording, describe(review.process.origin) + ' ' + review.ending);
  if (html.empty()) {
    Recording trace;
    for (const TracedCall& traced : report.log.calls) {
      if (same_process(traced.origin, report.log.calls.back().origin)) trace.calls.push_back(traced.call);
    }
    html = timeline_card(trace, "");
  }
  return html.empty() ? "" : "<h2>Timeline of the last commands</h2>\n" + html;
}

/// The index has a row for each error and warning that follows from no other.
std::string index_of_findings(std::span<const MergedFinding> findings) {
  std::map<std::string_view, uint64_t> follow_ons;
  for (const MergedFinding& finding : findings) ++follow_ons[finding.folded_under];
  std::string rows;
  size_t count = 0;
  for (const MergedFinding& finding : findings) {
    const FindingRecord& record = finding.record;
    if (record.severity == Severity::note || !finding.folded_under.empty()) continue;
    const bool is_in_kernel = record.kernel && record.kernel->at.line != 0;
    const std::string place = is_in_kernel
                                  ? fmt::format("{}:{}", base_name(record.kernel->at.file), record.kernel->at.line)
                                  : site_of(record.stack);
    const uint64_t more = follow_ons[finding.fingerprint];
    rows += fmt::format(R"(<tr class="{0}"><td><span class="severity">{0}</span></td><td><a href="#{1}">{2}</a> )"
                        R"(<span class="faint">{3}</span></td><td><code>{4}</code></td></tr>)",
                        name_of(record.severity), finding.fingerprint, escaped(record.message),
                        more > 0 ? "and " + counted(more, "follow-on") : "", escaped(place));
    ++count;
  }
  return count > 1 ? fmt::format("<nav class=\"card scrolls\"><table class=\"index\">{}</table></nav>\n", rows) : "";
}

std::string findings_section(const Report& report) {
  std::string alarms = index_of_findings(report.log.findings);
  std::string notes;
  std::span<const MergedFinding> rest = report.log.findings;
  while (!rest.empty()) {
    const MergedFinding& cause = rest.front();
    (cause.record.severity == Severity::note ? notes : alarms) += finding_card(cause, report);
    std::string cards;
    size_t count = 0;
    for (rest = rest.subspan(1); !rest.empty() && !rest.front().folded_under.empty(); rest = rest.subspan(1), ++count) {
      cards += finding_card(rest.front(), report);
    }
    if (count == 0) continue;
    alarms += fmt::format("<details class=\"follow-ons\"><summary>{} from this</summary>{}</details>\n",
                          counted(count, "finding follows", "findings follow"), cards);
  }
  std::string html = report.known ? "<h2>New findings</h2>\n" : "<h2>Findings</h2>\n";
  html += alarms.empty() ? R"(<p class="card">No error or warning.</p>)" : alarms;
  if (!notes.empty())
    html += fmt::format("<details><summary>{}</summary>{}</details>\n", counted(report.summary.notes, "note"), notes);
  return html;
}

std::string kernels_section(const SummaryRecord& summary) {
  if (summary.kernels.empty()) return "";
  std::string rows = "<tr><th>kernel</th>";
  for (const auto& [verdict, count] : by_verdict({}))
    rows += fmt::format(R"(<th class="number-cell">{}</th>)", verdict);
  rows += "<th></th></tr>\n";
  for (const auto& [name, launches] : summary.kernels) {
    std::string shares;
    rows += fmt::format("<tr><td><code>{}</code></td>", escaped(name));
    for (const auto& [verdict, count] : by_verdict(launches)) {
      rows += fmt::format(R"(<td class="number-cell">{}</td>)", count);
      shares += fmt::format(R"(<i class="{0}" title="{0}" style="flex-grow:{1}"></i>)", verdict, count);
    }
    rows += fmt::format("<td><div class=\"shares\">{}</div></td></tr>\n", shares);
  }
  std::string reasons;
  for (const UnprovenReason& unproven : summary.unproven) {
    reasons += fmt::format("<li><code>{}</code>, {}: {}</li>", escaped(unproven.kernel), escaped(unproven.outcome),
                           escaped(describe(unproven)));
  }
  if (!reasons.empty())
    reasons = fmt::format("<details><summary>Why not proven</summary><ul>{}</ul></details>", reasons);
  return fmt::format(R"(<h2>Launches</h2><div class="card scrolls"><table class="kernels">{}</table>{}</div>)", rows,
                     reasons);
}

std::string left_out_section(const Report& report) {
  std::string items;
  for (const UncheckedLaunches& unchecked : report.summary.unchecked) {
    items += fmt::format(R"(<li>{}<br><span class="faint">help: {}</span></li>)", escaped(headline_of(unchecked)),
                         escaped(unchecked.advice));
  }
  if (report.known) items += fmt::format("<li>{} that the baseline has too</li>", counted(*report.known, "finding"));
  for (const SuppressionUse& use : report.summary.suppressions) {
    items += fmt::format("<li>{} <code>{}:{}</code>: {}</li>",
                         use.hits == 0 ? "Unused suppression at" : counted(use.hits, "finding") + " suppressed by",
                         escaped(use.file), use.line, escaped(use.reason));
  }
  for (const auto& [reason, ids] : checks_by_reason(report.summary.off)) {
    items += fmt::format("<li>Off ({}): <code>{}</code></li>", escaped(reason), escaped(ids));
  }
  return items.empty() ? "" : fmt::format(R"(<h2>Left out</h2><div class="card"><ul>{}</ul></div>)", items);
}

}  // namespace

std::string as_html(const Report& report) {
  const std::string title = fmt::format("clvet: {}, {}", counted(report.summary.errors, "error"),
                                        counted(report.summary.warnings, "warning"));
  const std::string body = page_header(report) + reviews_section(report) + findings_section(report) +
                           timelines_section(report) + kernels_section(report.summary) + left_out_section(report);
  return fmt::format(kPage, fmt::arg("title", title), fmt::arg("style", kStyle), fmt::arg("body", body));
}

}  // namespace clvet::cli
