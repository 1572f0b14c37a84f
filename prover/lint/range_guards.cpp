#include "prover/lint/range_guards.hpp"

#include <algorithm>
#include <bit>

#include "prover/linear/linear.hpp"

namespace clvet::proof {
namespace {

constexpr size_t kMostRangeGuards = 8;
constexpr Wide kWidestBorder = 4;
constexpr int kStepsToFindRangeGuards = 100'000;

bool is_in_buffer(const Plan& plan, const SummaryAccess& access) {
  const bool is_argument =
      access.target == SummaryAccess::Target::parameter || access.target == SummaryAccess::Target::image;
  return is_argument && plan.kernel.parameters[access.object].space != AddressSpace::local;
}

std::optional<Wide> value_at(Concrete& concrete, NodeId node, Point point, uint32_t dimension, uint64_t position) {
  point.position[dimension] = position;
  concrete.move_to(point);
  return concrete.value(node);
}

/// Describes a value that changes by the same step from each work-item to the next.
struct Progression {
  Wide first = 0;
  Wide step = 0;
};

std::optional<Progression> progression_of(Concrete& concrete, NodeId node, const Point& point, uint32_t dimension,
                                          uint64_t items) {
  const std::optional<Wide> first = value_at(concrete, node, point, dimension, 0);
  const std::optional<Wide> second = value_at(concrete, node, point, dimension, 1);
  if (!first || !second || *first == *second) return std::nullopt;
  const Progression progression{*first, *second - *first};
  const Wide last = *first + saturating_product(progression.step, items - 1);
  return value_at(concrete, node, point, dimension, items - 1) == last ? std::optional(progression) : std::nullopt;
}

/// Moves the point to the last position in one dimension at which the guard can hold.
void advance_to_last(Concrete& concrete, NodeId guard, Point& point, uint32_t dimension, uint64_t items) {
  uint64_t& low = point.position[dimension];
  for (uint64_t high = items - 1; low < high;) {
    const uint64_t middle = high - (high - low) / 2;
    if (value_at(concrete, guard, point, dimension, middle) == 0) {
      high = middle - 1;
    } else {
      low = middle;
    }
  }
}

NodeId address_along(const SummaryAccess& access, uint32_t dimension) {
  return access.offset != kNoNode ? access.offset : access.coordinates[dimension];
}

/// Follows an address along one dimension, in the last row of the range that makes the access.
std::optional<Progression> last_row_of(Concrete& concrete, const SummaryAccess& access, uint32_t dimension,
                                       const std::array<uint64_t, 3>& items) {
  const NodeId address = address_along(access, dimension);
  if (address == kNoNode) return std::nullopt;
  // A guard may leave out the first rows, and a range that is too tall the later ones.
  for (Point point : {Point{.position = {items[0] / 2, items[1] / 2, items[2] / 2}}, Point()}) {
    if (value_at(concrete, access.guard, point, dimension, items[dimension] - 1) == 0) continue;
    point.position[dimension] = items[dimension] - 1;
    for (uint32_t other = 0; other < 3; ++other) advance_to_last(concrete, access.guard, point, other, items[other]);
    return progression_of(concrete, address, point, dimension, items[dimension]);
  }
  return std::nullopt;
}

}  // namespace

RangeChecker::RangeChecker(const Plan& plan) : plan_(plan) {
  if (!plan.is_usable) return;
  int steps = kStepsToFindRangeGuards;
  for (const SummaryAccess& access : plan.kernel.summary.accesses) {
    if (is_in_buffer(plan, access)) add_tests(access.guard, true, access, steps);
  }
  if (steps < 0 || guards_.size() > kMostRangeGuards) guards_.clear();
  std::erase_if(guards_, [&](const Guard& guard) { return guard.is_loop_bound || !limits_all_writes(guard); });
  for (Guard& guard : guards_) {
    guard.judged = guard.accesses;
    std::erase_if(guard.judged, [&](const SummaryAccess* access) {
      return (plan.sources_of_address(*access).ids >> guard.dimension & 1) == 0;
    });
    // A kernel is judged by what it writes under the guard, and by its reads only if it writes nothing there.
    if (std::ranges::any_of(guard.judged, &SummaryAccess::writes))
      std::erase_if(guard.judged, [](const SummaryAccess* access) { return !access->writes; });
  }
}

// Follows only the conditions that must hold for the access to happen.
void RangeChecker::add_tests(NodeId condition, bool holds, const SummaryAccess& access, int& steps) {
  if (--steps < 0 || guards_.size() > kMostRangeGuards) return;
  const Node& node = plan_.nodes[condition];
  if (node.op == Op::invert) return add_tests(node.operands[0], !holds, access, steps);
  if (node.op == (holds ? Op::both : Op::either)) {
    add_tests(node.operands[0], holds, access, steps);
    return add_tests(node.operands[1], holds, access, steps);
  }
  if (node.op != Op::less) return;
  const NodeId index = node.operands[holds ? 0 : 1];
  const NodeId count = node.operands[holds ? 1 : 0];
  const Sources& from = plan_.sources[index];
  if (!plan_.sources[count].is_fixed() || !std::has_single_bit(from.ids) || from.data || !from.launch) return;

  const auto dimension = static_cast<uint32_t>(std::countr_zero(from.ids));
  auto guard = std::ranges::find_if(
      guards_, [&](const Guard& known) { return known.count == count && known.dimension == dimension; });
  if (guard == guards_.end()) guard = guards_.insert(guard, {dimension, count, !holds});
  guard->is_loop_bound |= from.rounds;
  if (std::ranges::count(guard->indices, index) == 0) guard->indices.push_back(index);
  if (guard->accesses.empty() || guard->accesses.back() != &access) guard->accesses.push_back(&access);
}

// If work-items beyond the count write results of their own, the count is not the size of the work.
bool RangeChecker::limits_all_writes(const Guard& guard) const {
  const auto is_own_id = [&](const Node& node) {
    return (node.op == Op::global_id || node.op == Op::local_id) && node.index == guard.dimension;
  };
  std::vector<bool> is_per_item;
  for (const Node& node : plan_.nodes) {
    const auto has_id = [&](NodeId operand) { return operand != kNoNode && is_per_item[operand]; };
    is_per_item.push_back(is_own_id(node) || std::ranges::any_of(node.operands, has_id));
  }
  return std::ranges::all_of(plan_.kernel.summary.accesses, [&](const SummaryAccess& access) {
    if (!access.writes || !is_in_buffer(plan_, access) || std::ranges::binary_search(guard.accesses, &access))
      return true;
    const NodeId address = address_along(access, guard.dimension);
    return address != kNoNode && !is_per_item[address];
  });
}

void RangeChecker::examine(const Inputs& inputs, Concrete& concrete, Verdict& verdict) const {
  for (const Guard& guard : guards_) {
    if (guard.dimension >= inputs.range.dimensions) continue;
    const uint64_t items = inputs.range.global[guard.dimension];
    const std::optional<Wide> bound = value_at(concrete, guard.count, {}, guard.dimension, items - 1);
    if (!bound || magnitude(*bound) >= INT64_MAX) continue;
    const Wide count = *bound + guard.is_inclusive;
    RangeGuard result{guard.dimension, static_cast<int64_t>(count)};
    // Most launches are settled by their last work-item.
    const auto is_at_end = [&](NodeId index) { return concrete.value(index) >= count - 1; };
    Wide needed = std::ranges::any_of(guard.indices, is_at_end) ? 0 : kWideLimit;
    for (size_t i = 0; i < guard.indices.size() && needed > items; ++i) {
      const std::optional<Progression> index = progression_of(concrete, guard.indices[i], {}, guard.dimension, items);
      needed = index && index->step > 0 ? std::min(needed, ceil_divide(count - index->first, index->step)) : 0;
      // A range that starts just inside a border is meant to end as far inside the other.
      if (index && index->first <= kWidestBorder && needed <= items + index->first) needed = 0;
    }
    if (needed > items) result.shortfall = find_shortfall(guard, needed, inputs, concrete, verdict);
    if (needed <= items || result.shortfall) verdict.range_guards.push_back(result);
  }
}

std::optional<RangeGuard::Shortfall> RangeChecker::find_shortfall(const Guard& guard, Wide needed, const Inputs& inputs,
                                                                  Concrete& concrete, const Verdict& verdict) const {
  std::optional<RangeGuard::Shortfall> shortfall;
  for (const SummaryAccess* access : guard.accesses) {
    const std::optional<Progression> place = last_row_of(concrete, *access, guard.dimension, inputs.range.global);
    if (!place) continue;
    const Argument& argument = inputs.arguments[access->object];
    const Wide due = place->first + saturating_product(place->step, needed - 1);
    // Where the missing work-items would leave a buffer, it is the count that is too large.
    const bool is_image = access->offset == kNoNode;
    const Wide end = is_image ? argument.image_extent[guard.dimension] : inputs.extent_of(access->object).high;
    if (due < 0 || due >= end) return std::nullopt;
    if (shortfall || !std::ranges::binary_search(guard.judged, access) ||
        is_covered_anyway(*access, due, inputs, verdict))
      continue;
    shortfall = {
        .needed = static_cast<uint64_t>(needed),
        .site = access->site,
        .parameter = access->object,
        .last_done = static_cast<int64_t>(place->first + place->step * (inputs.range.global[guard.dimension] - 1)),
        .last_due = static_cast<int64_t>(due)};
  }
  return shortfall;
}

// Another access may cover the rest, as when each work-item takes an element from either end, or folds one half of an
// array onto the other.
bool RangeChecker::is_covered_anyway(const SummaryAccess& access, Wide due, const Inputs& inputs,
                                     const Verdict& verdict) const {
  if (access.offset == kNoNode || plan_.sources[access.offset].rounds) return false;
  const ArgumentUse& use = verdict.uses[access.object];
  const uint64_t byte = static_cast<uint64_t>(due) + inputs.arguments[access.object].before;
  const bool reads_count = !access.writes || use.read.bytes.size() >= use.written.bytes.size() * 3 / 2;
  return use.written.bytes.contains(byte) || (reads_count && use.read.bytes.contains(byte));
}

}  // namespace clvet::proof
