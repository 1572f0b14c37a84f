#include "checks/device/wording.hpp"
#include "checks/kernels/launch_wording.hpp"

namespace clvet::checks::signed_overflow {
namespace {

void on_observed(const TwinObserved& seen, const State&, Findings& out) {
  if (seen.what.kind != twin_abi::Kind::signed_overflow) return;
  const ValueCheck& check = seen.value_check();
  // The check index-overflow reports an index, and a proof can follow one further than a twin.
  if (check.site != TwinSlot::kNoSite || has_proven_overflow(seen.launch, Overflow::undefined)) return;
  const std::string type = integer_type_name(check.type);
  const Interval range = range_of(check.type);
  const std::array<Wide, 2> operands{static_cast<int64_t>(seen.what.first), static_cast<int64_t>(seen.what.second)};
  Finding& finding = out.add("kernel '{}' overflows {}", *seen.launch.kernel->name, type);
  device::locate(finding, seen, check.span, "the result does not fit")
      .detail("{} is outside the range of {}, [{}, {}]", describe_calculation(check.op, operands), type, range.low,
              range.high)
      .detail("by {}", device::work_item_text(seen.what.work_item, seen.launch))
      .rule("the result of signed arithmetic must fit its type")
      .advise("compute in u{} if the value is meant to wrap, or else in a wider type", type);
}

}  // namespace

void listen(Listener& listener) { listener.on(on_observed); }

}  // namespace clvet::checks::signed_overflow
