#include "prover/sharing/ownership.hpp"

#include <algorithm>
#include <optional>

namespace clvet::proof {

// Returns false when two work-items that differ in this dimension could share a slot.
bool Ownership::add_digits(Context& context, uint32_t dimension, bool per_group, const Linear& offset, Linear& slot,
                           std::vector<Digit>& digits) const {
  const auto add_value = [&](const Linear& value, int64_t factor, Wide count) {
    if (count == 1) return true;
    digits.push_back({magnitude(factor), count, std::clamp<Wide>(context.region().bounds(value).high + 1, 1, count)});
    return factor != 0;
  };
  const auto add = [&](Atom atom, Wide count) {
    if (count != 1) slot = slot + Linear::of(atom, offset.factor_of(atom));
    return add_value(Linear::of(atom, 1), offset.factor_of(atom), count);
  };
  const Context::Axis& axis = context.axis(dimension);
  const Wide items = inputs_.range.global[dimension];
  const std::optional<uint64_t> size = inputs_.local_size(dimension);
  if (axis.grouped && size) {
    // A range that is rounded up has its guard on the global id.
    const int64_t factor = offset.factor_of(axis.local);
    if (!per_group && factor != 0 && offset.factor_of(axis.group) == Wide{factor} * *size) {
      slot = slot + Linear::of(axis.local, factor) + Linear::of(axis.group, offset.factor_of(axis.group));
      return add_value(Linear::of(axis.local, 1) + Linear::of(axis.group, static_cast<int64_t>(*size)), factor, items);
    }
    return add(axis.local, std::min<Wide>(*size, items)) && (per_group || add(axis.group, ceil_divide(items, *size)));
  }
  return (per_group && size == 1) || add(axis.position, items);
}

Ownership::Layout Ownership::layout_of(Context& context, const SummaryAccess& access, bool per_group) const {
  const Linear offset = context.value(access.offset);
  const Linear width = context.value(access.end) - offset;
  if (!offset.valid() || !width.is_constant()) return {.exclusive = false};

  Layout layout;
  std::vector<Digit> digits;
  for (uint32_t dimension = 0; dimension < 3; ++dimension) {
    layout.exclusive &= add_digits(context, dimension, per_group, offset, layout.slot, digits);
  }
  if (!layout.exclusive) return layout;
  if (digits.empty()) return {.pitch = kWideLimit * 4, .within = {0, 0}};

  std::ranges::sort(digits, {}, &Digit::weight);
  layout.pitch = digits.front().weight;
  Wide period = layout.pitch;
  for (const Digit& digit : digits) {
    layout.exclusive &= digit.weight >= period;
    // The whole period must be the same for every access, whatever its guard.
    period = digit.weight * (&digit == &digits.back() ? digit.count : digit.reached);
  }
  const Linear rest = offset - layout.slot;
  const Interval within = context.region().bounds(rest - rest.multiples_of(period));
  layout.within = {within.low, within.high + width.constant()};
  return layout;
}

bool Ownership::is_exclusive(const SharedObject& object) const {
  guards_.begin(inputs_);
  std::optional<Layout> joint;
  for (const SummaryAccess* access : object.accesses) {
    if (!guards_.enter(access->guard)) continue;
    const Layout layout = layout_of(guards_.context(), *access, object.is_local);
    if (!joint) joint = layout;
    joint->within = joint->within.hull(layout.within);
    if (!layout.exclusive || layout.slot != joint->slot || joint->within.high - joint->within.low > joint->pitch)
      return false;
  }
  return true;
}

}  // namespace clvet::proof
