#include <fmt/format.h>

#include <algorithm>
#include <span>

#include <fmt/ranges.h>
#include "common/base/text.hpp"
#include "common/formats/record.hpp"
#include "common/formats/stack_view.hpp"

namespace clvet {
namespace {

constexpr size_t kFramesOfCall = 12;
constexpr size_t kFramesOfRelated = 5;
constexpr size_t kWidestFunction = 60;
constexpr size_t kSourceBeforeMark = 100;
constexpr size_t kWidestSource = 200;
constexpr size_t kLinesOfDetail = 60;
constexpr size_t kWidestArguments = 100;

size_t columns_of(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xc0) != 0x80; });
}

std::string padded(std::string_view text, size_t width) {
  return std::string(text) + std::string(width - std::min(width, columns_of(text)), ' ');
}

Tint tint_of(Severity severity) {
  if (severity == Severity::error) return Tint::red;
  return severity == Severity::warning ? Tint::yellow : Tint::blue;
}

struct StackRow {
  std::string label;
  std::string call;
  std::string function;
  std::string place;
};

std::string short_function(std::string_view function) {
  if (function.empty()) return "??";
  const std::string name = short_name(function);
  return name.size() <= kWidestFunction ? printable(name) : printable(name.substr(0, kWidestFunction - 3)) + "...";
}

void add_stack_rows(std::vector<StackRow>& rows, const RelatedRecord& step, size_t limit) {
  const std::vector<Frame> frames = frames_to_show(step.stack);
  const size_t first_row = rows.size();
  for (const Frame& frame : std::span(frames).first(std::min(limit, frames.size()))) {
    rows.push_back({"", "", short_function(frame.function), printable(place_of(frame))});
  }
  if (frames.size() > limit) rows.push_back({"", "", "...", counted(frames.size() - limit, "more frame")});
  if (frames.empty()) rows.emplace_back();
  rows[first_row].label = printable(step.label);
  rows[first_row].call = printable(step.call);
}

class FindingText {
 public:
  FindingText(const FindingRecord& finding, bool color) : finding_(finding), color_(color) {}

  std::string render() {
    add_headline();
    if (finding_.kernel) add_kernel(*finding_.kernel);
    for (const std::string& detail : finding_.details) add_detail(detail);
    if (finding_.launch) {
      for (const std::string& line : launch_lines(*finding_.launch)) add_detail(line);
    }
    add_stacks();
    if (!finding_.region.empty()) add_footnote("during", finding_.region);
    if (!finding_.help.empty()) add_footnote("help", finding_.help);
    if (finding_.launch && finding_.kernel && finding_.severity != Severity::note) {
      const std::string& kernel = finding_.kernel->symbol.empty() ? finding_.kernel->name : finding_.kernel->symbol;
      add_footnote("capture",
                   fmt::format("clvet run --capture-launch {}:{} -- PROGRAM", kernel, finding_.launch->number));
    }
    add_footnote("more", "clvet explain " + finding_.id);
    return std::move(out_);
  }

 private:
  void add_line(std::string_view line) {
    out_ += line.substr(0, line.find_last_not_of(' ') + 1);
    out_ += '\n';
  }

  std::string margin(std::string_view number, std::string_view sign) const {
    return tinted(fmt::format("{:>{}} {}", number, gutter_, sign), Tint::blue, color_);
  }

  void add_headline() {
    const std::string kind = fmt::format("{}[{}]", name_of(finding_.severity), printable(finding_.id));
    add_line(fmt::format("clvet: {}: {}", tinted(kind, tint_of(finding_.severity), color_),
                         tinted(printable(finding_.message), Tint::bold, color_)));
  }

  void add_kernel(const KernelRecord& kernel) {
    uint32_t last_line = kernel.at.line;
    for (const KernelLine& other : kernel.also) last_line = std::max(last_line, other.line);
    gutter_ = std::max(gutter_, std::to_string(last_line).size() + 1);
    add_source(kernel.at, '^', tint_of(finding_.severity));
    for (const KernelLine& other : kernel.also) add_source(other, '-', Tint::blue);
  }

  void add_source(const KernelLine& at, char underline, Tint tint) {
    if (at.line == 0) return;
    add_line(fmt::format("{:{}}{} {}", "", gutter_, tinted("-->", Tint::blue, color_), printable(at.place())));
    if (at.text.empty()) {
      if (!at.label.empty()) add_detail(at.label);
      return;
    }
    const MarkedLine line = marked_line(at);
    const std::string marks(std::max<size_t>(1, columns_of(line.marked)), underline);
    const std::string label = at.label.empty() ? "" : " " + printable(at.label);
    add_line(margin("", "|"));
    add_line(fmt::format("{} {}{}{}", margin(std::to_string(at.line), "|"), line.before, line.marked, line.after));
    add_line(fmt::format("{} {}{}", margin("", "|"), std::string(columns_of(line.before), ' '),
                         tinted(marks + label, tint, color_)));
    add_line(margin("", "|"));
  }

  void add_detail(std::string_view detail) {
    const std::vector<std::string_view> lines = split(detail, '\n');
    for (size_t index = 0; index < std::min(lines.size(), kLinesOfDetail); ++index) {
      std::string_view line = lines[index];
      if (line.ends_with('\r')) line.remove_suffix(1);
      add_line(fmt::format("{} {}", margin("", index == 0 ? "=" : " "), printable(line)));
    }
    if (lines.size() > kLinesOfDetail) {
      add_line(
          fmt::format("{} ... {} in the log", margin("", " "), counted(lines.size() - kLinesOfDetail, "more line")));
    }
  }

  void add_stacks() {
    std::vector<StackRow> rows;
    if (!finding_.call.empty() || !finding_.stack.empty()) {
      add_stack_rows(rows, {label_of_call(finding_.call), finding_.call, finding_.stack}, kFramesOfCall);
    }
    for (const RelatedRecord& step : finding_.related) {
      const bool says_nothing = !step.stack.empty() && std::ranges::all_of(step.stack, is_wrapper);
      if (!says_nothing) add_stack_rows(rows, step, kFramesOfRelated);
    }

    size_t labels = 0;
    size_t calls = 0;
    size_t functions = 0;
    for (const StackRow& row : rows) {
      labels = std::max(labels, columns_of(row.label) + 2);
      if (!row.call.empty()) calls = std::max(calls, columns_of(row.call) + 2);
      functions = std::max(functions, columns_of(row.function) + 2);
    }
    for (const StackRow& row : rows) {
      add_line(fmt::format("  {}{}{}{}", tinted(padded(row.label, labels), Tint::bold, color_ && !row.label.empty()),
                           padded(row.call, calls), padded(row.function, functions), row.place));
    }
  }

  void add_footnote(std::string_view label, std::string_view text) {
    add_line(fmt::format("  {}: {}", tinted(label, Tint::green, color_), printable(text)));
  }

  const FindingRecord& finding_;
  bool color_;
  size_t gutter_ = 2;
  std::string out_;
};

}  // namespace

MarkedLine marked_line(const KernelLine& at) {
  const std::string_view text = std::string_view(at.text).substr(0, at.text.find_last_not_of("\r\n") + 1);
  const size_t begin = std::min<size_t>(std::max(at.column, 1U) - 1, text.size());
  const size_t first = begin - std::min(begin, kSourceBeforeMark);
  const size_t last = std::min(text.size(), first + kWidestSource);
  const size_t end = std::min(last, begin + at.length);
  return {(first > 0 ? "..." : "") + printable(text.substr(first, begin - first)),
          printable(text.substr(begin, end - begin)),
          printable(text.substr(end, last - end)) + (last < text.size() ? "..." : "")};
}

std::string KernelLine::place() const {
  const uint32_t shown_column = file_column != 0 ? file_column : column;
  return shown_column != 0 ? fmt::format("{}:{}:{}", file, line, shown_column) : fmt::format("{}:{}", file, line);
}

std::vector<std::string> launch_lines(const LaunchRecord& launch) {
  const auto sizes = [](const std::vector<uint64_t>& list) { return fmt::format("{}", fmt::join(list, " x ")); };
  std::string range = fmt::format("launch {} of this kernel: global size {}, local size ", launch.number,
                                  launch.global.empty() ? "NULL" : sizes(launch.global));
  range += launch.local.empty() ? "NULL" : sizes(launch.local);
  if (launch.driver_picks_local && !launch.local.empty()) range += " (the driver's choice for NULL)";
  if (std::ranges::any_of(launch.offset, std::identity())) {
    range += fmt::format(", offset {}", fmt::join(launch.offset, ", "));
  }
  std::string arguments;
  size_t line_start = 0;
  for (const ArgumentRecord& argument : launch.arguments) {
    const std::string text = fmt::format("{} = {}", argument.name, argument.value);
    if (!arguments.empty()) {
      const bool fits = arguments.size() - line_start + text.size() <= kWidestArguments;
      arguments += fits ? ", " : ",\n";
      if (!fits) line_start = arguments.size();
    }
    arguments += text;
  }
  if (arguments.empty()) return {range};
  return {range, "with " + arguments};
}

std::string render_follow_on(const FindingRecord& finding, bool color) {
  const std::vector<Frame> frames = frames_to_show(finding.stack);
  std::string place = frames.empty() ? "" : place_of(frames.front());
  if (finding.kernel && finding.kernel->at.line != 0) {
    place = base_name(finding.kernel->at.place());
  }
  const std::string kind = fmt::format("{}[{}]", name_of(finding.severity), printable(finding.id));
  return fmt::format("follow-on {}: {}{}", tinted(kind, tint_of(finding.severity), color), printable(finding.message),
                     place.empty() ? "" : " (" + printable(place) + ")");
}

std::string label_of_call(std::string_view call) {
  if (call == "clEnqueueNDRangeKernel" || call == "clEnqueueTask") return "launched by";
  return call.empty() ? "at" : "in call";
}

std::string place_of(const Frame& frame) {
  if (frame.file.empty()) return fmt::format("{}+{:#x}", base_name(frame.module), frame.offset);
  if (frame.line == 0) return std::string(base_name(frame.file));
  return fmt::format("{}:{}", base_name(frame.file), frame.line);
}

std::string render_text(const FindingRecord& finding, bool color) { return FindingText(finding, color).render(); }

}  // namespace clvet
