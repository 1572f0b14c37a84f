#include "checks/kernels/launch_wording.hpp"
#include "checks/svm/stored_pointers.hpp"
#include "layer/model/addresses.hpp"

namespace clvet::checks::svm_undeclared_pointer {
namespace {

void advise_on_usm(Finding& finding, UsmKind kind) {
  constexpr const char* kKinds[] = {"", "HOST", "DEVICE", "SHARED"};
  finding.rule("the driver must be told of every USM allocation that a kernel reaches through a stored pointer")
      .advise(
          "before the launch, set CL_KERNEL_EXEC_INFO_INDIRECT_{}_ACCESS_INTEL with clSetKernelExecInfo, or list the "
          "allocation in CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL",
          kKinds[static_cast<size_t>(kind)]);
}

/// DPC++ declares nothing to PoCL, whose CPU device reaches all memory anyway, and a SYCL program has no say in that.
bool is_left_to_sycl_runtime(const Kernel& kernel) {
  return kernel.symbol.starts_with("_ZTS") && kernel.context->has_system_svm();
}

void on_observed(const TwinObserved& seen, const State& state, Findings& found) {
  if (seen.what.kind != twin_abi::Kind::undeclared_svm) return;
  const Launch& launch = seen.launch;
  if (find_freed_before(launch, state, seen.what.first) != nullptr) return;  // That is for svm-invalid-pointer.
  const proof::Fault fault = fault_at_address(seen);
  const auto* pointer = reinterpret_cast<const void*>(seen.what.first);
  const Memory* allocation = state.find_by_address(pointer);
  if (allocation == nullptr) allocation = state.find_freed_svm(pointer);

  const AccessSite& access = launch.access(fault.site);
  Finding& finding = found.add("kernel '{}' {} {}, which is neither an argument nor named by clSetKernelExecInfo",
                               *launch.kernel->name, access.writes ? "writes" : "reads",
                               allocation != nullptr ? allocation->describe() : "an SVM allocation");
  locate(finding, launch, access.span, describe_access(launch, fault), Evidence::device);
  if (allocation != nullptr) describe_address(finding, seen.what.first, *allocation);
  describe_witness(finding, launch, fault);
  if (is_left_to_sycl_runtime(*launch.kernel)) {
    finding.detail("telling the driver is up to the SYCL runtime, and this device reaches all memory")
        .as(Severity::note);
    return;
  }
  if (allocation != nullptr && allocation->is_usm()) return advise_on_usm(finding, allocation->usm);
  if (allocation != nullptr && allocation->is_buffer()) {
    finding.rule("the driver must be told of every buffer that a kernel reaches through a stored address")
        .advise("before the launch, list it with clSetKernelExecInfo and CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT");
    return;
  }
  finding.rule("the driver must be told of every SVM allocation that a kernel reaches through a stored pointer");
  if (const size_t listed = launch.bindings->declared_pointers().size(); listed == 0) {
    finding.advise("before the launch, list it with clSetKernelExecInfo and CL_KERNEL_EXEC_INFO_SVM_PTRS");
  } else {
    finding.advise(
        "the kernel's list has {} pointers; each CL_KERNEL_EXEC_INFO_SVM_PTRS call replaces the list, and its size is "
        "in bytes",
        listed);
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_observed); }

}  // namespace clvet::checks::svm_undeclared_pointer
