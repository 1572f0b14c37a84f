#include "checks/host_memory/access_violation.hpp"

namespace clvet::checks::host_access_in_flight {
namespace {

using Reason = Restriction::Reason;

constexpr const char* kWaitFirst = "wait for the command's event or call clFinish first, or make the call blocking";
constexpr const char* kCopyRule = "a device may keep its own copy of a CL_MEM_USE_HOST_PTR object";

void report_transfer(const AccessViolation& violation, Findings& out) {
  const Restriction& restriction = violation.restriction;
  const bool is_upload = restriction.reason == Reason::upload_source;
  const char* part = is_upload                                   ? "the source"
                     : restriction.reason == Reason::pending_map ? "the mapping"
                                                                 : "the target";
  const std::string message = fmt::format("the host {} {} of a non-blocking {} that nothing has waited for",
                                          verb_of(violation), part, restriction.command);
  Finding& finding = add_violation_finding(violation, message, part, out);
  if (restriction.is_held_back) {
    finding.as(Severity::warning)
        .detail("a user event still holds the command back, but the memory is the driver's from the call on");
  }
  finding.detail("the command {} {}", is_upload ? "writes to" : "fetches it from", restriction.memory.text())
      .rule("{}", is_upload ? "the source of a non-blocking write must stay unchanged until the write is complete"
                            : "the data is there only once the command is complete; clFlush does not wait")
      .advise("{}", kWaitFirst)
      .see("command enqueued", restriction.call_stack)
      .about(restriction.memory, restriction.made);
}

Finding& add_host_copy_finding(const AccessViolation& violation, const std::string& circumstance, Findings& out) {
  const Restriction& restriction = violation.restriction;
  const std::string message = fmt::format("the host {} the CL_MEM_USE_HOST_PTR memory of {} {}", verb_of(violation),
                                          restriction.memory.text(), circumstance);
  return add_violation_finding(violation, message, restriction.memory.text(), out)
      .about(restriction.memory, restriction.made);
}

void on_violation(const AccessViolation& violation, const State&, Findings& out) {
  const Restriction& restriction = violation.restriction;
  switch (restriction.reason) {
    case Reason::upload_source:
    case Reason::download_target:
    case Reason::pending_map:
      return report_transfer(violation, out);
    case Reason::read_by_command:
    case Reason::written_by_command:
      add_host_copy_finding(violation, fmt::format("while {} may still be using it", restriction.command), out)
          .detail("that command {} these bytes, and nothing has waited for it",
                  restriction.reason == Reason::read_by_command ? "reads" : "writes")
          .advise(
              "reach the memory between a blocking map and an unmap, which wait for the command and exchange the data")
          .see("command enqueued", restriction.call_stack);
      return;
    case Reason::stale_on_host:
      add_host_copy_finding(violation, fmt::format("without mapping it, after {} wrote it", restriction.command), out)
          .as(Severity::warning)
          .rule("{}, and clFinish does not bring it back", kCopyRule)
          .advise("map the object for reading, or read it back into its own host memory")
          .see("written by", restriction.call_stack);
      return;
    case Reason::changed_on_host:
      add_host_copy_finding(violation, fmt::format("without mapping it, and {} reads it", restriction.command), out)
          .as(Severity::warning)
          .rule("{}, which may still hold the old contents", kCopyRule)
          .advise("make the change between a map and an unmap, or fill the memory before the object is created");
      return;
    default:
      return;
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_violation); }

}  // namespace clvet::checks::host_access_in_flight
