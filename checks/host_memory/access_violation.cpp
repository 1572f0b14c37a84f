#include "checks/host_memory/access_violation.hpp"
#include "common/base/text.hpp"

namespace clvet::checks {

const char* verb_of(const AccessViolation& violation) {
  if (!violation.call_stack) return "has changed";
  return violation.access == CpuAccess::read ? "reads" : "writes";
}

Finding& add_violation_finding(const AccessViolation& violation, const std::string& message, std::string_view whole,
                               Findings& out) {
  const Restriction& restriction = violation.restriction;
  const auto offset = static_cast<int64_t>(violation.address - restriction.bytes.begin);
  Finding& finding = out.add("{}", message);
  finding
      .detail("the byte is at offset {} of {}, which has {}", offset, whole, counted(restriction.bytes.size(), "byte"))
      .distinguish(std::to_string(static_cast<int>(restriction.reason)));
  finding.extent = Extent{std::string(whole), restriction.bytes.size(), offset, offset + 1};
  if (violation.call_stack) {
    finding.at(*violation.call_stack);
    // A signal handler cannot record Python's frames, so the next call's are the nearest that are known.
    const CallStack next_call = this_thread.frame != nullptr ? this_thread.frame->call_stack() : CallStack{};
    if (std::ranges::any_of(addresses_of(next_call.id), is_interned_frame)) finding.see("next call", next_call);
  } else {
    finding.detail("the change was found by comparing contents, so the store itself came before this call");
    if (this_thread.frame == nullptr)
      finding.at(restriction.call_stack.known() ? restriction.call_stack : restriction.made);
  }
  return finding;
}

}  // namespace clvet::checks
