#include "cli/html/finding_card.hpp"

#include <fmt/format.h>

#include "cli/formats/markup.hpp"
#include "cli/formats/report.hpp"
#include "cli/html/buffer_picture.hpp"
#include "cli/html/difference_picture.hpp"
#include "cli/html/source_view.hpp"
#include "common/formats/stack_view.hpp"

namespace clvet::cli {
namespace {

std::string stack_rows(const RelatedRecord& step) {
  const std::vector<Frame> frames = frames_to_show(step.stack);
  std::string rows =
      fmt::format(R"(<tr class="step"><th>{}</th><td class="call">{}</td>)", escaped(step.label), escaped(step.call));
  for (const Frame& frame : frames) {
    if (&frame != frames.data()) rows += "</tr><tr><th></th><td></td>";
    rows += fmt::format(R"(<td>{}</td><td title="{}">{}</td>)",
                        frame.function.empty() ? "??" : escaped(short_name(frame.function)),
                        escaped(frame.file.empty() ? frame.module : frame.file), escaped(place_of(frame)));
  }
  return rows + (frames.empty() ? "<td></td><td></td></tr>" : "</tr>");
}

std::string stacks_table(const FindingRecord& finding) {
  std::string rows;
  if (!finding.call.empty() || !finding.stack.empty())
    rows = stack_rows({label_of_call(finding.call), finding.call, finding.stack});
  for (const RelatedRecord& step : finding.related) rows += stack_rows(step);
  return rows.empty() ? "" : fmt::format(R"(<div class="scrolls"><table class="stacks">{}</table></div>)", rows);
}

std::string details_list(const FindingRecord& finding) {
  std::vector<std::string> details = finding.details;
  if (finding.launch) std::ranges::move(launch_lines(*finding.launch), std::back_inserter(details));
  std::string items;
  for (const std::string& detail : details) {
    const bool has_lines = detail.find('\n') != std::string::npos;
    items += fmt::format("<li{}>{}</li>", has_lines ? R"( class="lines")" : "", escaped(detail));
  }
  if (!finding.region.empty()) items += fmt::format("<li>during {}</li>", escaped(finding.region));
  return items.empty() ? "" : fmt::format(R"(<ul class="details">{}</ul>)", items);
}

}  // namespace

std::string finding_card(const MergedFinding& finding, const Report& report) {
  const FindingRecord record = record_to_show(finding, report.log);
  std::string html =
      fmt::format(R"(<article class="card {0}" id="{1}"><span class="severity">{0}</span><code>{2}</code><h3>{3}</h3>)",
                  name_of(record.severity), finding.fingerprint, escaped(record.id), escaped(record.message));
  if (record.kernel) {
    html += source_view(record.kernel->at);
    for (const KernelLine& other : record.kernel->also) html += source_view(other);
  }
  if (record.extent) html += buffer_picture(*record.extent);
  if (const auto map = report.maps.find(finding.fingerprint); map != report.maps.end()) {
    html += difference_picture(map->second);
  }
  html += details_list(record);
  if (!record.help.empty()) html += fmt::format(R"(<p class="help"><b>Help:</b> {}</p>)", escaped(record.help));
  return html + stacks_table(record) + "</article>\n";
}

}  // namespace clvet::cli
