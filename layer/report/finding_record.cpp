#include "layer/report/finding_record.hpp"

#include <fmt/format.h>

#include "common/base/hash.hpp"
#include "common/base/text.hpp"
#include "common/formats/catalog.hpp"
#include "layer/report/source_finder.hpp"

namespace clvet {
namespace {

/// This tells two findings with one stack apart.
std::string identity_of(const Finding& finding) {
  std::string identity = fmt::format("{}\n{}\n{}", finding.check->id, name_of(finding.severity), finding.distinction);
  if (const auto& kernel = finding.kernel; kernel && !kernel->name.empty()) {
    identity += fmt::format("{}:{}:{}", kernel->name, kernel->at.line, kernel->at.column);
  }
  return identity;
}

/// Users store keys, so a key must be the same in every run of one build of the application.
std::string key_of(const Finding& finding, const FindingRecord& record) {
  std::string text = identity_of(finding) + record.call + record.region;
  for (const Frame& frame : record.stack) {
    text += frame.line != 0 ? fmt::format("\n{} {}:{}", frame.function, frame.file, frame.line)
                            : fmt::format("\n{}+{}", frame.module, frame.offset);
  }
  return fmt::format("{:016x}", content_hash(text));
}

void add_source_places(const Finding& finding, Symbolizer& symbolizer, FindingRecord& record) {
  if (!finding.program.program) return;
  SourceFinder finder(&symbolizer);
  for (size_t index = 0; index < finding.spans.size(); ++index) {
    KernelLine& line = index == 0 ? record.kernel->at : record.kernel->also[index - 1];
    const std::string label = line.label;
    line = finder.line_of(finding.program, finding.spans[index]);
    line.label = label;
  }
  // The last comes first, so that the offsets of the others still hold.
  for (auto citation = finding.citations.rbegin(); citation != finding.citations.rend(); ++citation) {
    const KernelLine line = finder.line_of(finding.program, citation->span);
    std::string place = fmt::format("{}:{}", base_name(line.file), line.line);
    if (line.file.starts_with('<')) place = fmt::format("line {}", line.line);
    if (citation->in_full) place = line.place();
    if (!citation->span.instruction.empty()) place = citation->span.instruction;
    record.details[citation->detail].insert(citation->offset, place);
  }
}

std::string call_name(CallStack call_stack, const std::string& outside_call) {
  return outside_call.empty() ? std::string(name_of(call_stack.call)) : outside_call;
}

}  // namespace

std::string raw_identity_of(const Finding& finding) {
  const CallStack stack = *finding.call_stack;
  return fmt::format("{} {} {} {}", stack.id, stack.region, name_of(stack.call), identity_of(finding));
}

FindingRecord record_of(const Finding& finding, Symbolizer& symbolizer) {
  std::vector<StackId> stacks{finding.call_stack->id};
  for (const RelatedPlace& step : finding.related) stacks.push_back(step.call_stack.id);
  std::vector<std::vector<Frame>> frames = symbolizer.symbolize(stacks);

  FindingRecord record;
  record.id = finding.check->id;
  record.severity = finding.severity;
  record.message = finding.message;
  record.details = finding.details;
  record.help = finding.help;
  record.call = call_name(*finding.call_stack, finding.call);
  record.stack = std::move(frames[0]);
  record.kernel = finding.kernel;
  record.follows = finding.follows;
  add_source_places(finding, symbolizer, record);
  for (size_t index = 0; index < finding.related.size(); ++index) {
    const RelatedPlace& step = finding.related[index];
    record.related.push_back({step.label, call_name(step.call_stack, step.call), std::move(frames[index + 1])});
  }
  record.extent = finding.extent;
  record.objects = finding.objects;
  record.region = region_name(finding.call_stack->region);
  record.key = key_of(finding, record);
  return record;
}

}  // namespace clvet
