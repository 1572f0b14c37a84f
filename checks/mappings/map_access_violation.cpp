#include "checks/host_memory/stray_access.hpp"

namespace clvet::checks::map_access_violation {
namespace {

using guard::Reason;
using guard::Restriction;
using guard::StrayAccess;

Finding& add_mapping_finding(const StrayAccess& stray, const std::string& message, Findings& out) {
  const Restriction& broken = stray.restriction;
  Finding& finding =
      add_stray_finding(stray, message, broken.call_stack.known() ? "the mapping" : broken.memory.text(), out);
  if (broken.call_stack.known()) finding.detail("it was mapped with {}", describe_flags("cl_map_flags", broken.flags));
  return finding.see("mapped", broken.call_stack).about(broken.memory, broken.made);
}

void report_outside(const StrayAccess& stray, Findings& out) {
  const Restriction& broken = stray.restriction;
  const char* side = stray.address < broken.bytes.begin ? "before the start" : "past the end";
  add_mapping_finding(
      stray, fmt::format("the host {} memory {} of a mapping of {}", deed_of(stray), side, broken.memory.text()), out)
      .rule("only the mapped bytes can be reached through a mapped pointer")
      .advise("the size of a map is in bytes, and the pointer that it returns already includes the offset");
}

void report_unmapped(const StrayAccess& stray, Findings& out) {
  const Restriction& broken = stray.restriction;
  const char* ending = broken.ended.call == CallId::EnqueueUnmapMemObject ? "unmapped" : "released";
  add_mapping_finding(
      stray, fmt::format("the host {} a mapping of {} after it was {}", deed_of(stray), broken.memory.text(), ending),
      out)
      .rule("a mapped pointer is good only until its unmap is enqueued")
      .advise("finish with the data, or copy it, before the unmap; or map the object again and use the new pointer")
      .see(ending, broken.ended);
}

void on_stray(const StrayAccess& stray, const State&, Findings& out) {
  const Restriction& broken = stray.restriction;
  const std::string memory = broken.memory.text();
  if (broken.reason < Reason::read_mapping || broken.reason == Reason::svm_unmapped) return;
  if (broken.reason == Reason::unmapped) return report_unmapped(stray, out);
  if (!broken.bytes.contains(stray.address)) return report_outside(stray, out);
  if (broken.reason == Reason::read_mapping) {
    add_mapping_finding(
        stray, fmt::format("the host {} a mapping of {} that is for reading only", deed_of(stray), memory), out)
        .rule("what is stored through a read mapping may or may not reach the object")
        .advise("map with CL_MAP_READ | CL_MAP_WRITE to change the data");
    return;
  }
  add_mapping_finding(stray, fmt::format("the host reads a mapping of {} whose contents were discarded", memory), out)
      .rule("the bytes of a CL_MAP_WRITE_INVALIDATE_REGION mapping are undefined until the host writes them")
      .advise("map with CL_MAP_READ to see the contents, and add CL_MAP_WRITE to change them");
}

}  // namespace

void listen(Listener& listener) { listener.on(on_stray); }

}  // namespace clvet::checks::map_access_violation
