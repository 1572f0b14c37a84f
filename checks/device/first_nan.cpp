#include "checks/device/wording.hpp"

namespace clvet::checks::first_nan {
namespace {

void on_observed(const TwinObserved& seen, const State&, Findings& out) {
  if (seen.what.kind != twin_abi::Kind::non_finite_store) return;
  Finding& finding = out.add("kernel '{}' stores the first NaN or infinity, in {}", *seen.launch.kernel->name,
                             device::object_name(seen));
  if (const uint64_t origin = seen.what.second - 1; origin < seen.twin.value_checks.size()) {
    const ValueCheck& operation = seen.twin.value_checks[origin];
    device::locate(finding, seen, operation.span, "made here")
        .detail("it is made by {} at ", operation.subject)
        .cite(operation.span);
  }
  device::locate(finding, seen, seen.slot().span, fmt::format("stored at byte {}", device::offset_in_object(seen)));
  device::describe_object(finding, seen)
      .detail("by {}, at byte {}; all that it had read was finite", device::work_items_text(seen),
              device::offset_in_object(seen))
      .advise("look for a division by zero, an overflow, or the root or logarithm of a negative number");
}

}  // namespace

void listen(Listener& listener) { listener.on(on_observed); }

}  // namespace clvet::checks::first_nan
