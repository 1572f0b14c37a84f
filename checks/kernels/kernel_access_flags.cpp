#include "checks/kernels/launch_view.hpp"

namespace clvet::checks::kernel_access_flags {
namespace {

void report(const LaunchView& launch, const proof::Fault& fault, const State&, Findings& found) {
  const bool writes = fault.kind == proof::FaultKind::forbidden_write;
  if (!writes && fault.kind != proof::FaultKind::forbidden_read) return;
  const AccessSite& access = launch.access(fault.site);
  const char* flag = writes ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY";
  const bool known = fault.object.kind != ObjectRef::Kind::unknown;
  Finding& finding =
      found.add("kernel '{}' {} {}, which was made with {}", *launch.kernel.name, writes ? "writes" : "reads",
                known ? "'" + launch.name_of(fault.object) + "'" : "an SVM allocation", flag);
  launch.locate(finding, access.span, launch.describe_access(fault));
  launch.describe(finding, fault.object);
  if (!writes && access.writes)
    finding.detail("{} reads the old value before it writes", access.atomic ? access.builtin : "an update in place");
  launch.blame(finding, fault);
  finding.rule("kernels may only {} an object that has {}", writes ? "read" : "write", flag);
  finding.advise("these flags say what kernels do, not the host; use CL_MEM_READ_WRITE if they do both");
}

}  // namespace

void listen(Listener& listener) { listen_for_faults<report>(listener); }

}  // namespace clvet::checks::kernel_access_flags
