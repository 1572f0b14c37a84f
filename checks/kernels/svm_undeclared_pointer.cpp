#include "checks/kernels/launch_wording.hpp"

namespace clvet::checks::svm_undeclared_pointer {
namespace {

void on_observed(const TwinObserved& seen, const State& state, Findings& found) {
  if (seen.what.kind != twin_abi::Kind::undeclared_svm) return;
  const Launch& launch = seen.launch;
  const proof::Fault fault{.site = seen.slot().site,
                           .offset = static_cast<int64_t>(seen.what.first),
                           .width = seen.what.second,
                           .work_item = seen.what.work_item,
                           .count = seen.what.work_items};
  const auto* pointer = reinterpret_cast<const void*>(seen.what.first);
  const Memory* allocation = state.find_svm(pointer).get();
  if (allocation == nullptr) allocation = state.find_freed_svm(pointer);

  const AccessSite& access = launch.access(fault.site);
  Finding& finding = found.add("kernel '{}' {} {}, which is neither an argument nor named by clSetKernelExecInfo",
                               *launch.kernel->name, access.writes ? "writes" : "reads",
                               allocation != nullptr ? allocation->describe() : "an SVM allocation");
  locate(finding, launch, access.span, describe_access(launch, fault), Evidence::device);
  if (allocation != nullptr) describe_address(finding, seen.what.first, *allocation);
  describe_witness(finding, launch, fault);
  finding.rule("the driver must be told of every SVM allocation that a kernel reaches through a stored pointer");
  if (launch.bindings->declared_svm.empty()) {
    finding.advise("before the launch, list it with clSetKernelExecInfo and CL_KERNEL_EXEC_INFO_SVM_PTRS");
  } else {
    finding.advise(
        "the kernel's list has {} pointers; each CL_KERNEL_EXEC_INFO_SVM_PTRS call replaces the list, and its size is "
        "in bytes",
        launch.bindings->declared_svm.size());
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_observed); }

}  // namespace clvet::checks::svm_undeclared_pointer
