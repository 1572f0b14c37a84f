#include <fmt/format.h>

#include "cli/formats/formats.hpp"
#include "common/base/text.hpp"
#include "common/formats/stack_view.hpp"

namespace clvet::cli {
namespace {

/// Returns the kernel's line if it lies in a file, and otherwise the innermost line of the user's that led there.
std::string place_for_editor(const FindingRecord& finding) {
  if (finding.kernel && finding.kernel->at.line != 0 && !finding.kernel->at.file.starts_with('<')) {
    KernelLine at = finding.kernel->at;
    at.column = std::max(at.column, 1U);
    return at.place();
  }
  std::vector<Frame> frames = frames_to_show(finding.stack);
  for (const RelatedRecord& step : finding.related)
    std::ranges::copy(frames_to_show(step.stack), std::back_inserter(frames));
  for (const Frame& frame : frames) {
    if (frame.line != 0 && !frame.file.empty()) return fmt::format("{}:{}:1", frame.file, frame.line);
  }
  return frames.empty() || frames.front().module.empty() ? "clvet" : frames.front().module;
}

}  // namespace

std::string gnu_line(const FindingRecord& finding) {
  return printable(fmt::format("{}: {}: {} [{}]", place_for_editor(finding), name_of(finding.severity), finding.message,
                               finding.id)) +
         '\n';
}

std::string as_gnu(const Report& report, bool notes) {
  std::string text;
  for (const MergedFinding& merged : report.log.findings) {
    if (notes || merged.record.severity != Severity::note) text += gnu_line(merged.record);
  }
  return text;
}

}  // namespace clvet::cli
