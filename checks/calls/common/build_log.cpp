#include "checks/calls/common/build_log.hpp"

#include <charconv>

#include "common/base/text.hpp"

namespace clvet::checks {
namespace {

constexpr size_t kMostPlacesInLog = 50;

struct LogPlace {
  size_t begin = 0;  // within the line, like the next
  size_t end = 0;
  std::string_view file;
  uint32_t line = 0;
  uint32_t column = 0;
};

/// Finds the first "FILE:LINE:COLUMN" of a line. PoCL puts the severity before it.
std::optional<LogPlace> place_in(std::string_view text) {
  LogPlace place;
  for (const std::string_view severity : {"error: ", "warning: ", "note: "}) {
    if (text.starts_with(severity)) place.begin = severity.size();
  }
  const size_t colon = text.find(':', place.begin);
  if (colon == std::string_view::npos) return std::nullopt;
  const char* last = text.data() + text.size();
  const auto line = std::from_chars(text.data() + colon + 1, last, place.line);
  if (line.ec != std::errc() || line.ptr == last || *line.ptr != ':') return std::nullopt;
  const auto column = std::from_chars(line.ptr + 1, last, place.column);
  if (column.ec != std::errc()) return std::nullopt;
  place.file = text.substr(place.begin, colon - place.begin);
  place.end = column.ptr - text.data();
  return place;
}

/// These are the names that PoCL, NVIDIA, Intel, Mesa and AMD give to a source that came as a string.
bool names_own_source(std::string_view file) {
  const std::string_view name = base_name(file);
  const bool is_number = !name.empty() && name.find_first_not_of("0123456789") == std::string_view::npos;
  return is_number || name == "<kernel>" || name == "<source>" || name == "input.cl" || name.starts_with("tempfile") ||
         name.starts_with("CompileSource");
}

/// Returns nothing where the driver's numbering may not be that of the source, as after a #line directive.
std::optional<SourceSpan> span_in_source(const LogPlace& place, const Program& program) {
  const std::vector<std::string_view> lines = split(program.source, '\n');
  if (!names_own_source(place.file) || place.line == 0 || place.line > lines.size()) return std::nullopt;
  if (program.source.find("#line") != std::string::npos || place.column > lines[place.line - 1].size() + 1)
    return std::nullopt;
  const std::string_view text = lines[place.line - 1];
  return SourceSpan{"", place.line, place.column, 1, std::string(text.substr(0, text.find('\r')))};
}

bool is_complaint(std::string_view line) { return line.find("error: ") != std::string_view::npos; }

}  // namespace

void show_build_log(Finding& finding, std::string_view log, const Program* program) {
  finding.detail("build log:{}", log.empty() ? " empty" : "");
  if (log.empty()) return;
  bool has_complained = false;
  for (const std::string_view line : split(log, '\n')) {
    const bool is_first_complaint = is_complaint(line) && !std::exchange(has_complained, true);
    const bool may_cite = program != nullptr && finding.citations.size() < kMostPlacesInLog;
    const std::optional<LogPlace> place = may_cite ? place_in(line) : std::nullopt;
    const std::optional<SourceSpan> span = place ? span_in_source(*place, *program) : std::nullopt;
    finding.details.back() += fmt::format("\n{}", span ? line.substr(0, place->begin) : line);
    if (span) {
      finding.cite(*span, line.substr(place->end), true)
          .in_program(*program, is_first_complaint ? *span : SourceSpan());
    } else if (place && is_first_complaint && !names_own_source(place->file)) {
      finding.in_program(*program, {std::string(place->file), place->line, place->column, 1});
    }
  }
}

std::string_view first_complaint(std::string_view log) {
  for (std::string_view line : split(log, '\n')) {
    if (!is_complaint(line)) continue;
    line.remove_prefix(line.find("error: ") + std::string_view("error: ").size());
    const size_t colon = line.find(": ");
    if (colon != std::string_view::npos && place_in(line.substr(0, colon))) line.remove_prefix(colon + 2);
    return trimmed(line);
  }
  return {};
}

}  // namespace clvet::checks
