#include "cli/html/review_section.hpp"

#include <fmt/format.h>

#include <span>

#include "cli/formats/markup.hpp"
#include "cli/review/timeline.hpp"
#include "common/base/text.hpp"

namespace clvet::cli {
namespace {

std::string link_to(const MergedFinding& finding) {
  return fmt::format(R"(<a href="#{}"><code>{}</code></a> {})", finding.fingerprint, escaped(finding.record.id),
                     escaped(finding.record.message));
}

std::string_view style_of(const RecordedCall& call) {
  if (call.failed) return "refused";
  if (!call.kernel.empty()) return "launch";
  if (call.name.find("Map") != std::string::npos || call.name.find("Unmap") != std::string::npos) return "map";
  return call.name.starts_with("clEnqueue") ? "transfer" : "wait";
}

std::string timeline_event(const TimelineRow& row) {
  const RecordedCall& call = *row.call;
  const std::string_view name = std::string_view(call.name).substr(call.name.starts_with("clEnqueue") ? 9 : 2);
  const std::string label =
      call.kernel.empty() ? fmt::format("{} {}", name, fmt::join(memory_of(call), ", ")) : "launch " + call.kernel;
  const std::string_view state = call.in_progress() ? "in progress"
                                 : row.in_flight    ? "in flight"
                                 : call.failed      ? std::string_view(call.result)
                                                    : "";
  return fmt::format(R"(<span class="event {}" title="{}">{}</span> <em>{}</em>)", style_of(call),
                     escaped(describe(call)), escaped(trimmed(label)), escaped(state));
}

std::string timeline_row(const Timeline& timeline, const TimelineRow& row) {
  std::string cells = fmt::format(R"(<td class="faint">{}</td>)", seconds_of(row.call->entered));
  for (const std::string& queue : timeline.queues)
    cells += fmt::format(R"(<td class="lane">{}</td>)", queue == row.call->queue ? timeline_event(row) : "");
  for (const std::string& object : timeline.mapped)
    cells += row.mapped.contains(object) ? R"(<td class="mapped"></td>)" : "<td></td>";
  return fmt::format("<tr>{}<td class=\"faint\">{}</td></tr>\n", cells, escaped(site_of(row.call->stack)));
}

}  // namespace

std::string html_table(const Table& table) {
  std::string rows;
  for (const std::vector<std::string>& row : table.rows) {
    rows += "<tr>";
    for (const std::string& cell : row) rows += fmt::format("<td>{}</td>", escaped(cell));
    rows += "</tr>\n";
  }
  return fmt::format(R"(<h4>{}</h4><div class="scrolls"><table class="calls">{}</table></div>)", escaped(table.title),
                     rows);
}

std::string review_card(const Review& review, const Report& report) {
  std::string html = fmt::format(R"(<section class="card {}"><h3>{}</h3>)", review.is_running() ? "warning" : "error",
                                 escaped(headline_of(review)));
  if (const MergedFinding* crash = report.find(review.crash)) html += fmt::format("<p>{}</p>", link_to(*crash));
  for (const std::string& line : running_lines(review.recording)) html += fmt::format("<p>{}</p>", escaped(line));
  std::string suspects;
  for (const Suspect& suspect : review.suspects) {
    if (const MergedFinding* finding = report.find(suspect.fingerprint)) {
      suspects +=
          fmt::format(R"(<li>{} <span class="faint">({})</span></li>)", link_to(*finding), escaped(suspect.reason));
    }
  }
  if (!suspects.empty()) html += fmt::format("<h4>Most likely causes</h4><ol>{}</ol>", suspects);

  constexpr size_t kTablesInView = 2;
  const std::vector<Table> tables = tables_of(review.recording);
  std::string folded;
  for (size_t index = 0; index < tables.size(); ++index)
    (index < kTablesInView ? html : folded) += html_table(tables[index]);
  if (!folded.empty())
    html += fmt::format("<details><summary>Last calls, live objects and open mappings</summary>{}</details>", folded);
  return html + "</section>\n";
}

std::string timeline_card(const Recording& recording, const std::string& ending) {
  const Timeline timeline = timeline_of(recording);
  if (timeline.rows.empty()) return "";
  std::string rows = "<tr><th>time</th>";
  for (const std::string& queue : timeline.queues)
    rows += fmt::format("<th>{}</th>", queue.empty() ? "host" : escaped(queue));
  for (const std::string& object : timeline.mapped) rows += fmt::format("<th>{} mapped</th>", escaped(object));
  const bool has_sites = !timeline.rows.front().call->stack.empty();  // a trace has none
  rows += fmt::format("<th>{}</th></tr>\n", has_sites ? "called from" : "");
  for (const TimelineRow& row : timeline.rows) rows += timeline_row(timeline, row);
  if (!ending.empty()) {
    rows += fmt::format(R"(<tr><td class="end" colspan="{}">{}</td></tr>)",
                        timeline.queues.size() + timeline.mapped.size() + 2, escaped(ending));
  }
  return fmt::format(R"(<div class="card scrolls"><table class="timeline">{}</table></div>)", rows);
}

}  // namespace clvet::cli
