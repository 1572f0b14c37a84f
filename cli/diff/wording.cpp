#include "cli/diff/wording.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/formats/catalog.hpp"

namespace clvet::cli {
namespace {

std::vector<Frame> frames_of(const stored::CallSite& site) {
  std::vector<Frame> frames;
  frames.reserve(site.frames.size());
  for (const stored::StackFrame& frame : site.frames) {
    frames.push_back({frame.function, frame.file, frame.line, frame.module, frame.offset});
  }
  return frames;
}

std::string sizes_text(const std::vector<uint64_t>& sizes) {
  return sizes.empty() ? "NULL" : fmt::format("{}", fmt::join(sizes, " x "));
}

const stored::SourceText* source_of(const RecordedStep& step, size_t index) {
  const std::vector<uint64_t>& ids = step.kernel().sources;
  const auto found = index < ids.size() ? step.process->sources.find(ids[index]) : step.process->sources.end();
  return found != step.process->sources.end() ? &found->second : nullptr;
}

struct Lines {
  std::string_view at(size_t index) const { return index < all.size() ? all[index] : std::string_view(); }

  std::vector<std::string_view> all;
  size_t next = 0;
};

/// Moves both to the first lines that differ in more than their indentation. Returns false if there are none.
bool find_changed_line(Lines& a, Lines& b) {
  const auto skip_blank = [](Lines& lines) {
    while (lines.next < lines.all.size() && trimmed(lines.all[lines.next]).empty()) ++lines.next;
  };
  for (;; ++a.next, ++b.next) {
    skip_blank(a);
    skip_blank(b);
    if (a.next >= a.all.size() && b.next >= b.all.size()) return false;
    if (trimmed(a.at(a.next)) != trimmed(b.at(b.next))) return true;
  }
}

KernelLine changed_line(const RecordedStep& step, size_t source, const Lines& lines, std::string_view other,
                        const std::string& run) {
  const stored::KernelBuild& kernel = step.kernel();
  const std::string& name = source_of(step, source)->name;
  const std::string_view text = lines.at(lines.next);
  KernelLine line{name.empty() ? "<source of the program>" : name, static_cast<uint32_t>(lines.next + 1)};
  // The user's file is named only where its lines are sure to run in step with the source's.
  if (source == 0 && kernel.line != 0 && kernel.line == kernel.file_line) line.file = kernel.file;
  const size_t same_start = std::ranges::mismatch(text, other).in1 - text.begin();
  const size_t same_end = std::mismatch(text.rbegin(), text.rend(), other.rbegin(), other.rend()).first - text.rbegin();
  line.column = same_start + 1;
  line.length = text.size() - std::min(text.size(), same_start + same_end);
  line.text = text;
  line.label = "in " + run;
  return line;
}

void add_if_changed(FindingRecord& finding, const StepPair& pair, std::string_view what, const std::string& in_a,
                    const std::string& in_b) {
  if (in_a == in_b) return;
  finding.details.push_back(
      fmt::format("{} is {} in {}, {} in {}", what, in_a, pair.run_a.label, in_b, pair.run_b.label));
}

}  // namespace

std::string describe(const RecordedStep& step) {
  return step.step->kernel == 0 ? step.name() : fmt::format("launch {} of kernel '{}'", step.step->number, step.name());
}

FindingRecord difference_at(const RecordedStep& recorded, std::string message) {
  const stored::Step& step = *recorded.step;
  FindingRecord finding{.id = std::string(name_of(CheckId::results_differ)),
                        .message = std::move(message),
                        .call = recorded.site().call,
                        .stack = frames_of(recorded.site()),
                        .region = recorded.process->header.test};
  if (step.kernel == 0) return finding;
  const stored::KernelBuild& kernel = recorded.kernel();
  finding.kernel = {kernel.name, {kernel.file, kernel.file.starts_with('<') ? 0 : kernel.file_line}};
  finding.launch = {step.number, step.global, step.local, step.offset, step.local.empty()};
  for (const stored::Operand& operand : step.operands) {
    if (!operand.name.empty()) finding.launch->arguments.push_back({operand.name, operand.text});
  }
  return finding;
}

void add_origin(FindingRecord& finding, const RecordedStep& step, const stored::Operand& operand, std::string label) {
  const auto site = step.process->sites.find(operand.origin);
  if (site == step.process->sites.end()) return;
  finding.related.push_back({std::move(label), site->second.call, frames_of(site->second)});
}

bool add_source_change(FindingRecord& finding, const StepPair& pair) {
  for (size_t index = 0; index < pair.a.kernel().sources.size(); ++index) {
    const stored::SourceText* in_a = source_of(pair.a, index);
    const stored::SourceText* in_b = source_of(pair.b, index);
    if (in_a == nullptr || in_b == nullptr || in_a->text == in_b->text) continue;
    // A change in the kernel itself is more likely to matter than one above it.
    const auto start = [&](const RecordedStep& step) { return index == 0 ? std::max(step.kernel().line, 1U) - 1 : 0; };
    Lines a{split(in_a->text, '\n'), start(pair.a)};
    Lines b{split(in_b->text, '\n'), start(pair.b)};
    if (!find_changed_line(a, b)) {
      a.next = b.next = 0;
      if (!find_changed_line(a, b)) continue;
    }
    finding.kernel->at = changed_line(pair.b, index, b, a.at(a.next), pair.run_b.label);
    finding.kernel->also = {changed_line(pair.a, index, a, b.at(b.next), pair.run_a.label)};
    finding.details.push_back(fmt::format("the program's source has changed, as on line {}", b.next + 1));
    return true;
  }
  return false;
}

void add_circumstances(FindingRecord& finding, const StepPair& pair) {
  const stored::Step& a = *pair.a.step;
  const stored::Step& b = *pair.b.step;
  const size_t details_before = finding.details.size();
  add_source_change(finding, pair);
  add_if_changed(finding, pair, "the text of the build options", "'" + pair.a.kernel().options + "'",
                 "'" + pair.b.kernel().options + "'");
  add_if_changed(finding, pair, "the global size", sizes_text(a.global), sizes_text(b.global));
  add_if_changed(finding, pair, "the global offset", sizes_text(a.offset), sizes_text(b.offset));
  add_if_changed(finding, pair, "the local size", sizes_text(a.local), sizes_text(b.local));
  for (size_t index = 0; index < std::min(a.operands.size(), b.operands.size()); ++index) {
    const stored::Operand& operand = a.operands[index];
    if (operand.storage != 0 || operand.input != 0 || !operand.text.ends_with("local memory")) continue;
    add_if_changed(finding, pair, "'" + operand.name + "'", operand.text, b.operands[index].text);
  }
  const bool is_explained = finding.details.size() != details_before;
  add_if_changed(finding, pair, "the device", pair.a.kernel().device, pair.b.kernel().device);

  if (!b.chosen_local.empty()) {
    finding.details.push_back(fmt::format("the program leaves the local size to the driver, and {} had {}",
                                          pair.run_b.label, sizes_text(b.chosen_local)));
  } else if (a.local.empty() && pair.a.kernel().device != pair.b.kernel().device) {
    finding.details.emplace_back("the program leaves the local size to the driver, and each picks its own");
  }
  if (pair.b.process->header.has_other_choices) {
    finding.details.push_back(fmt::format("{} had another pattern in unwritten global {}memory", pair.run_b.label,
                                          b.uses_local_memory ? "and local " : ""));
  }
  if (pair.a.kernel().has_atomics) {
    finding.details.emplace_back(
        "the kernel uses atomics, whose order may change; but these are not the same values "
        "in another order");
  }
  if (is_explained) return;
  finding.help = fmt::format(
      "look for a race, a read of unwritten {}memory{}: capture the launch, and check it with 'clvet replay --mode "
      "deep'",
      b.uses_local_memory ? "local or global " : "", b.local.empty() ? ", or an assumed group size" : "");
}

}  // namespace clvet::cli
