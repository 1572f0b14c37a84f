#include "checks/host_memory/stray_access.hpp"

namespace clvet::checks::host_access_in_flight {
namespace {

using guard::Reason;
using guard::Restriction;
using guard::StrayAccess;

constexpr const char* kWaitFirst = "wait for the command's event or call clFinish first, or make the call blocking";
constexpr const char* kCopyRule = "a device may keep its own copy of a CL_MEM_USE_HOST_PTR object";

void report_transfer(const StrayAccess& stray, Findings& out) {
  const Restriction& broken = stray.restriction;
  const bool is_upload = broken.reason == Reason::upload_source;
  const char* part = is_upload ? "the source" : broken.reason == Reason::pending_map ? "the mapping" : "the target";
  const std::string message = fmt::format("the host {} {} of a non-blocking {} that nothing has waited for",
                                          deed_of(stray), part, broken.command);
  Finding& finding = add_stray_finding(stray, message, part, out);
  if (broken.is_held_back) {
    finding.as(Severity::warning)
        .detail("a user event still holds the command back, but the memory is the driver's from the call on");
  }
  finding.detail("the command {} {}", is_upload ? "writes to" : "fetches it from", broken.memory.text())
      .rule("{}", is_upload ? "the source of a non-blocking write must stay unchanged until the write is complete"
                            : "the data is there only once the command is complete; clFlush does not wait")
      .advise("{}", kWaitFirst)
      .see("command enqueued", broken.call_stack)
      .about(broken.memory, broken.made);
}

Finding& add_host_copy_finding(const StrayAccess& stray, const std::string& circumstance, Findings& out) {
  const Restriction& broken = stray.restriction;
  const std::string message = fmt::format("the host {} the CL_MEM_USE_HOST_PTR memory of {} {}", deed_of(stray),
                                          broken.memory.text(), circumstance);
  return add_stray_finding(stray, message, broken.memory.text(), out).about(broken.memory, broken.made);
}

void on_stray(const StrayAccess& stray, const State&, Findings& out) {
  const Restriction& broken = stray.restriction;
  switch (broken.reason) {
    case Reason::upload_source:
    case Reason::download_target:
    case Reason::pending_map:
      return report_transfer(stray, out);
    case Reason::read_by_command:
    case Reason::written_by_command:
      add_host_copy_finding(stray, fmt::format("while {} may still be using it", broken.command), out)
          .detail("that command {} these bytes, and nothing has waited for it",
                  broken.reason == Reason::read_by_command ? "reads" : "writes")
          .advise(
              "reach the memory between a blocking map and an unmap, which wait for the command and exchange the data")
          .see("command enqueued", broken.call_stack);
      return;
    case Reason::stale_on_host:
      add_host_copy_finding(stray, fmt::format("without mapping it, after {} wrote it", broken.command), out)
          .as(Severity::warning)
          .rule("{}, and clFinish does not bring it back", kCopyRule)
          .advise("map the object for reading, or read it back into its own host memory")
          .see("written by", broken.call_stack);
      return;
    case Reason::changed_on_host:
      add_host_copy_finding(stray, fmt::format("without mapping it, and {} reads it", broken.command), out)
          .as(Severity::warning)
          .rule("{}, which may still hold the old contents", kCopyRule)
          .advise("make the change between a map and an unmap, or fill the memory before the object is created");
      return;
    default:
      return;
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_stray); }

}  // namespace clvet::checks::host_access_in_flight
