#include "prover/judge/shifts.hpp"

#include <algorithm>

#include "prover/linear/linear.hpp"

namespace clvet::proof {
namespace {

// Every proof clears a table of this length.
constexpr size_t kMostNodes = 32768;
constexpr Interval kNoResults{kWideLimit, -kWideLimit};

bool is_through_parameter(const SummaryAccess& access) { return access.target == SummaryAccess::Target::parameter; }

}  // namespace

Shifts::Shifts(const Plan& plan, bool proves_deep_checks) : plan_(plan) {
  if (!plan.is_usable || !plan.has_few_uniform_nodes() || plan.nodes.size() > kMostNodes) return;
  const AccessSummary& summary = plan.kernel.summary;
  // A root is pinned unless each of its uses is one of those that are taken off again here.
  std::vector<int> uses(plan.nodes.size());
  AccessSummary::each_root(summary, [&](NodeId root) { ++uses[root]; });
  for (const SummaryAccess& access : summary.accesses) {
    if (!is_through_parameter(access)) continue;
    --uses[access.offset];
    --uses[access.end];
  }
  if (!proves_deep_checks) {
    for (const NodeId risk : summary.overflows.conditions) --uses[risk];
    for (const NodeId risk : summary.zero_divisors.conditions) --uses[risk];
  }
  for (NodeId id = 0; id < uses.size(); ++id) {
    if (uses[id] != 0) pinned_.push_back(id);
  }
  results_.resize(plan.nodes.size());
}

std::span<Interval> Shifts::begin_proof() {
  has_proof_ = false;
  std::ranges::fill(results_, kNoResults);
  return results_;
}

void Shifts::describe(const Inputs& inputs, LaunchKey& shape) const {
  Inputs unshifted = inputs;
  unshifted.range.offset = {};
  describe_shape(plan_, unshifted, shape);
}

void Shifts::keep(const Inputs& inputs, const Verdict& verdict) {
  // A witness has concrete numbers, which would not be those of another launch.
  const bool has_witness = !verdict.faults.empty() || !verdict.overflows.empty() || verdict.divergence;
  has_proof_ = !results_.empty() && !has_witness && evaluate_uniform_nodes(plan_, inputs, values_);
  if (!has_proof_) return;
  verdict_ = verdict;
  describe(inputs, shape_);
  global_offset_ = inputs.range.offset;
  inputs.list_placements(placements_);
}

Shifts::Distance Shifts::follow_operands(const Node& node) const {
  std::array<Wide, 3> moves{};
  for (size_t i = 0; i < moves.size() && node.operands[i] != kNoNode; ++i) {
    const Distance operand = distances_[node.operands[i]];
    if (!operand) return std::nullopt;
    moves[i] = *operand;
  }
  if (moves == std::array<Wide, 3>{}) return 0;

  const auto scaled = [&](size_t moved, size_t scale) -> Distance {
    if (moves[scale] != 0 || !plan_.is_uniform[node.operands[scale]]) return std::nullopt;
    return compute(node.op, moves[moved], values_[node.operands[scale]]);
  };
  Distance distance;
  if (node.op == Op::convert || node.op == Op::add || node.op == Op::subtract) {
    distance = compute(node.op, moves[0], moves[1]);
  } else if (node.op == Op::shift_left || node.op == Op::multiply) {
    distance = node.op == Op::multiply && moves[0] == 0 ? scaled(1, 0) : scaled(0, 1);
  } else if (node.op == Op::select && moves[0] == 0 && moves[1] == moves[2]) {
    distance = moves[1];
  }
  // Moves that cancel out do not count as none, because the proof need not have looked at all parts of a guard.
  return distance != 0 ? distance : std::nullopt;
}

// A node without results is never needed, or only modulo its type, where wrapping around does no harm.
bool Shifts::still_fits(NodeId id, Wide distance) const {
  const Interval exact = exact_range(plan_.nodes[id]);
  const Interval results = results_[id];
  if (magnitude(distance) > kWideLimit) return false;
  return results.empty() || exact.contains(results.hull(results.moved_by(distance)));
}

Shifts::Distance Shifts::distance_of(NodeId id, const NDRange& range) const {
  const Node& node = plan_.nodes[id];
  Distance distance;
  if (plan_.is_uniform[id]) {
    distance = new_values_[id] - values_[id];
  } else if (node.op == Op::global_id) {
    distance = Wide{range.offset[node.index]} - global_offset_[node.index];
  } else {
    distance = follow_operands(node);
  }
  return !distance || distance == 0 || still_fits(id, *distance) ? distance : std::nullopt;
}

bool Shifts::find_buffer_distances() {
  buffer_distances_.assign(placements_.size(), std::nullopt);
  return std::ranges::all_of(plan_.varying, [&](const SummaryAccess* access) {
    if (!is_through_parameter(*access)) return true;
    const Distance distance = distances_[access->offset];
    Distance& shared = buffer_distances_[access->object];
    if (!distance || distances_[access->end] != distance || shared.value_or(*distance) != distance) return false;
    shared = distance;
    return *distance % std::max<Wide>(plan_.program.sites[access->site].alignment, 1) == 0;
  });
}

bool Shifts::stays_inside(const Inputs& inputs) const {
  for (size_t index = 0; index < placements_.size(); ++index) {
    if (!placements_[index].holds_for(inputs.arguments[index], buffer_distances_[index].value_or(0))) return false;
  }
  return true;
}

std::optional<Verdict> Shifts::carry_over(const Inputs& inputs) {
  if (!has_proof_) return std::nullopt;
  describe(inputs, new_shape_);
  if (new_shape_ != shape_ || !evaluate_uniform_nodes(plan_, inputs, new_values_)) return std::nullopt;
  distances_.resize(plan_.nodes.size());
  for (NodeId id = 0; id < distances_.size(); ++id) distances_[id] = distance_of(id, inputs.range);
  const bool is_pinned_down = std::ranges::all_of(pinned_, [&](NodeId root) { return distances_[root] == 0; });
  if (!is_pinned_down || !find_buffer_distances() || !stays_inside(inputs)) return std::nullopt;

  Verdict verdict = verdict_;
  for (size_t index = 0; index < placements_.size(); ++index) {
    const Placement& proven = placements_[index];
    const Wide distance = buffer_distances_[index].value_or(0);
    verdict.uses[index].move_by(distance + inputs.arguments[index].before - proven.before);
    inputs.extent_uses[index] = {proven.use.is_exact, proven.use.reached.moved_by(distance)};
  }
  return verdict;
}

}  // namespace clvet::proof
