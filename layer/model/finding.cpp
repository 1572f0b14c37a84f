#include "layer/model/finding.hpp"

#include <algorithm>

namespace clvet {

Deferral unless_ordered_by_host(const Position& first, const Position& second) {
  return {{first, second}, [first, second](const State& state) {
            return (Order::is_gated(first) && state.order.is_complete(second.tick)) ||
                   (Order::is_gated(second) && state.order.is_complete(first.tick));
          }};
}

Finding& Finding::see(std::string label, CallStack place, std::string outside_call) {
  if (place.known()) related.push_back({std::move(label), place, std::move(outside_call)});
  return *this;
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
  if (!kernel) kernel.emplace().name = *launched.name;
  return *this;
}

Finding& Finding::in_kernel(const Kernel& launched, const SourceSpan& span, std::string label) {
  in_kernel(launched);
  const std::string file = span.file.empty() ? "<source of " + launched.program().describe() + ">" : span.file;
  KernelLine line{file, span.line, span.column, span.length, span.line_text, std::move(label)};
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
