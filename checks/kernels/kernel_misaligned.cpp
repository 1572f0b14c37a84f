#include "checks/kernels/launch_wording.hpp"
#include "common/base/text.hpp"

namespace clvet::checks::kernel_misaligned {
namespace {

void report(const Launch& launch, const KernelFault& fault, const State&, Findings& found) {
  if (fault.kind != proof::FaultKind::misaligned) return;
  const AccessSite& access = launch.access(fault.site);
  const bool known = fault.object.kind != ObjectRef::Kind::unknown;
  Finding& finding = found.add("kernel '{}' {} one {}{} at an address that is no multiple of {}", *launch.kernel->name,
                               access.writes ? "writes" : "reads", access.type.name,
                               known ? " in '" + object_name(launch, fault.object) + "'" : "", access.alignment);
  locate(finding, launch, access.span, describe_access(launch, fault), fault.evidence);
  describe_object(finding, launch, fault.object);
  finding.detail("the access is a {}{}", describe_access(launch, fault),
                 access.builtin.empty() ? "" : " by " + access.builtin);

  const bool is_argument = fault.object.kind == ObjectRef::Kind::parameter;
  const uint64_t skew = is_argument ? launch.proof_arguments[fault.object.index].misalignment % access.alignment : 0;
  if (skew != 0)
    finding.detail("the pointer itself lies {} past a multiple of {}", counted(skew, "byte"), access.alignment);
  describe_witness(finding, launch, fault);
  finding.rule("this access needs {}-byte alignment", access.alignment);

  const Memory* memory = is_argument ? launch.arguments()[fault.object.index].memory() : nullptr;
  const uint64_t lanes = access.type.lane_size != 0 ? access.type.size / access.type.lane_size : 1;
  if (skew != 0 && memory != nullptr && memory->is_buffer()) {
    finding.advise(
        "memory under CL_MEM_USE_HOST_PTR must be aligned for the kernel's types; use aligned_alloc({}, ...)",
        access.alignment);
  } else if (access.builtin.empty() && lanes > 1 && (fault.offset + skew) % access.type.lane_size == 0) {
    finding.advise("vload{0} and vstore{0} need only the alignment of one element",
                   access.type.name.ends_with('3') ? 3 : lanes);
  }
}

}  // namespace

void listen(Listener& listener) { listen_for_faults<report>(listener); }

}  // namespace clvet::checks::kernel_misaligned
