#include "layer/model/finding.hpp"

#include <algorithm>
#include "layer/model/causes.hpp"

namespace clvet {

Deferral unless_ordered_by_host(const Position& first, const Position& second) {
  return {{first, second}, [first, second](const State& state) {
            return (Order::is_gated(first) && state.order.is_complete(second.tick)) ||
                   (Order::is_gated(second) && state.order.is_complete(first.tick));
          }};
}

ProgramText::ProgramText(const Program& owner)
    : program(std::static_pointer_cast<const Program>(owner.shared_from_this())),
      name("<source of " + owner.describe() + ">") {
  for (const ProgramBuild& build : owner.builds) {
    if (!sources) sources = build.sources;
  }
}

KernelLine line_in(const ProgramText& program, const SourceSpan& span) {
  return {span.file.empty() ? program.name : span.file, span.line, span.column, span.length, span.line_text};
}

Finding& Finding::see(std::string label, CallStack place, std::string outside_call) {
  if (place.known()) related.push_back({std::move(label), place, std::move(outside_call)});
  return *this;
}

Finding& Finding::see_failure(std::string label, CallStack place) {
  return place.known() ? see(std::move(label), place).shares_cause(cause::call(place)) : *this;
}

Finding& Finding::cite(const SourceSpan& span, std::string_view rest, bool in_full) {
  citations.push_back({details.size() - 1, details.back().size(), span, in_full});
  details.back() += rest;
  return *this;
}

Finding& Finding::leads_to(std::string circumstance) {
  effects.push_back(std::move(circumstance));
  return *this;
}

Finding& Finding::follows_from(std::string circumstance) {
  causes.push_back(std::move(circumstance));
  return *this;
}

Finding& Finding::in_launch(const Launch& snapshot) {
  if (launch) return *this;
  launch = std::make_shared<const Launch>(snapshot);
  return see("enqueued", snapshot.enqueued);
}

Finding& Finding::about(const Object& object) { return about(object.label, object.made); }

Finding& Finding::about(const Label& label, CallStack made) {
  std::string name = fmt::format("{} #{}", label.noun, label.number);
  if (std::ranges::find(objects, name) != objects.end()) return *this;
  see(name + " made", made);
  objects.push_back(std::move(name));
  return *this;
}

Finding& Finding::in_kernel(const Kernel& launched) {
  if (kernel) return *this;
  kernel.emplace().name = *launched.name;
  if (launched.symbol != *launched.name) kernel->symbol = launched.symbol;
  return *this;
}

Finding& Finding::in_kernel(const Kernel& launched, const SourceSpan& span, std::string label) {
  return in_kernel(launched).in_program(launched.program(), span, std::move(label));
}

Finding& Finding::in_program(const Program& owner, const SourceSpan& span, std::string label) {
  if (!program.program) program = ProgramText(owner);
  if (!kernel) kernel.emplace();
  if (span.line == 0 && !spans.empty()) return *this;
  if (kernel->at.line == 0) spans.clear();
  spans.push_back(span);
  KernelLine line = line_in(program, span);
  line.label = std::move(label);
  if (kernel->at.line == 0) {
    kernel->at = std::move(line);
  } else {
    kernel->also.push_back(std::move(line));
  }
  return *this;
}

Finding& Finding::refuses_call(cl_int status) {
  refusal = status;
  return *this;
}

Finding& Finding::as(Severity lowered) {
  severity = lowered;
  return *this;
}

Finding& Finding::at(CallStack place) {
  call_stack = place;
  return *this;
}

Finding& Finding::distinguish(std::string_view mark) {
  distinction.append(mark).push_back('\n');
  return *this;
}

void Findings::add_launch(const Launch& launch) {
  for (Finding& finding : list) {
    // Some checks use any call to report on an earlier one.
    if (!finding.call_stack || finding.call_stack->id == launch.call_stack.id) finding.in_launch(launch);
  }
}

std::optional<cl_int> Findings::refusal() const {
  const auto first = std::ranges::find_if(list, [](const Finding& finding) { return finding.refusal.has_value(); });
  return first != list.end() ? first->refusal : std::nullopt;
}

Finding& Findings::add_message(std::string message) {
  Finding& finding = list.emplace_back();
  finding.check = check;
  finding.severity = check->severity;
  finding.message = std::move(message);
  return finding;
}

}  // namespace clvet
