#include "checks/kernels/launch_wording.hpp"

namespace clvet::checks::kernel_access_flags {
namespace {

void report(const Launch& launch, const KernelFault& fault, const State&, Findings& found) {
  const bool writes = fault.kind == proof::FaultKind::forbidden_write;
  if (!writes && fault.kind != proof::FaultKind::forbidden_read) return;
  const AccessSite& access = launch.access(fault.site);
  const char* flag = writes ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY";
  const bool known = fault.object.kind != ObjectRef::Kind::unknown;
  Finding& finding =
      found.add("kernel '{}' {} {}, which was made with {}", *launch.kernel->name, writes ? "writes" : "reads",
                known ? "'" + object_name(launch, fault.object) + "'" : "an SVM allocation", flag);
  locate(finding, launch, access.span, describe_access(launch, fault), fault.evidence);
  describe_object(finding, launch, fault.object);
  if (!writes && access.writes)
    finding.detail("{} reads the old value before it writes", access.atomic ? access.builtin : "an update in place");
  describe_witness(finding, launch, fault);
  finding.rule("kernels may only {} an object that has {}", writes ? "read" : "write", flag);
  finding.advise("these flags say what kernels do, not the host; use CL_MEM_READ_WRITE if they do both");
}

}  // namespace

void listen(Listener& listener) { listen_for_faults<report>(listener); }

}  // namespace clvet::checks::kernel_access_flags
