#include "checks/host_memory/access_violation.hpp"

namespace clvet::checks::map_access_violation {
namespace {

using Reason = Restriction::Reason;

Finding& add_mapping_finding(const AccessViolation& violation, const std::string& message, Findings& out) {
  const Restriction& restriction = violation.restriction;
  Finding& finding = add_violation_finding(
      violation, message, restriction.call_stack.known() ? "the mapping" : restriction.memory.text(), out);
  if (restriction.call_stack.known())
    finding.detail("it was mapped with {}", describe_flags("cl_map_flags", restriction.flags));
  return finding.see("mapped", restriction.call_stack).about(restriction.memory, restriction.made);
}

void report_outside(const AccessViolation& violation, Findings& out) {
  const Restriction& restriction = violation.restriction;
  const char* side = violation.address < restriction.bytes.begin ? "before the start" : "past the end";
  add_mapping_finding(
      violation,
      fmt::format("the host {} memory {} of a mapping of {}", verb_of(violation), side, restriction.memory.text()), out)
      .rule("only the mapped bytes can be reached through a mapped pointer")
      .advise("the size of a map is in bytes, and the pointer that it returns already includes the offset");
}

void report_unmapped(const AccessViolation& violation, Findings& out) {
  const Restriction& restriction = violation.restriction;
  const char* ending = restriction.ended.call == CallId::EnqueueUnmapMemObject ? "unmapped" : "released";
  add_mapping_finding(
      violation,
      fmt::format("the host {} a mapping of {} after it was {}", verb_of(violation), restriction.memory.text(), ending),
      out)
      .rule("a mapped pointer is good only until its unmap is enqueued")
      .advise("finish with the data, or copy it, before the unmap; or map the object again and use the new pointer")
      .see(ending, restriction.ended);
}

void on_violation(const AccessViolation& violation, const State&, Findings& out) {
  const Restriction& restriction = violation.restriction;
  const std::string memory = restriction.memory.text();
  if (restriction.reason < Reason::read_mapping || restriction.reason == Reason::svm_unmapped) return;
  if (restriction.reason == Reason::unmapped) return report_unmapped(violation, out);
  if (!restriction.bytes.contains(violation.address)) return report_outside(violation, out);
  if (restriction.reason == Reason::read_mapping) {
    Finding& finding = add_mapping_finding(
        violation, fmt::format("the host {} a mapping of {} that is for reading only", verb_of(violation), memory),
        out);
    if (violation.by_call && restriction.is_pinned) {
      finding.detail("this does no harm if the object serves only as pinned memory for transfers")
          .as(Severity::warning);
    }
    finding.rule("what is stored through a read mapping may or may not reach the object")
        .advise("map with CL_MAP_READ | CL_MAP_WRITE to change the data");
    return;
  }
  add_mapping_finding(violation, fmt::format("the host reads a mapping of {} whose contents were discarded", memory),
                      out)
      .rule("the bytes of a CL_MAP_WRITE_INVALIDATE_REGION mapping are undefined until the host writes them")
      .advise("map with CL_MAP_READ to see the contents, and add CL_MAP_WRITE to change them");
}

}  // namespace

void listen(Listener& listener) { listener.on(on_violation); }

}  // namespace clvet::checks::map_access_violation
