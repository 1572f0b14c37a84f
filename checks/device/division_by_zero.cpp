#include "checks/device/wording.hpp"

namespace clvet::checks::division_by_zero {
namespace {

void on_observed(const TwinObserved& seen, const State&, Findings& out) {
  if (seen.what.kind != twin_abi::Kind::division_by_zero) return;
  Finding& finding = out.add("kernel '{}' divides an integer by zero", *seen.launch.kernel->name);
  device::locate(finding, seen, seen.slot().span, "the divisor is 0")
      .detail("by {}", device::work_items_text(seen))
      .detail("the result is unspecified and differs between devices; clvet divided by 1 instead")
      .advise("test the divisor first");
}

}  // namespace

void listen(Listener& listener) { listener.on(on_observed); }

}  // namespace clvet::checks::division_by_zero
