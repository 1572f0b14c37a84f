#include "prover/cause/guards.hpp"

#include <algorithm>

namespace clvet::proof {
namespace {

using Limit = repair::Guard::Limit;

constexpr size_t kMostLimitsPerDimension = 3;
constexpr uint64_t kFarOut = uint64_t{1} << 28;
// With a NULL local size, programs still round their ranges up to sizes as large as this.
constexpr uint64_t kLargestRounding = 256;

/// Lists the numbers that the range may have been rounded up from. An argument's value comes first.
std::vector<Limit> limits_for(const Overruns& overruns, uint32_t dimension) {
  const Trial& trial = overruns.trial;
  const uint64_t global = trial.range.global[dimension];
  const uint64_t end = trial.range.offset[dimension] + global;
  const uint64_t rounding =
      trial.range.local_given ? trial.range.local[dimension] : std::min(global & -global, kLargestRounding);
  std::vector<Limit> limits;
  const auto offer = [&](Wide value, const std::string& name, bool must_be_rounded) {
    const bool is_inside = value > trial.range.offset[dimension] && value < end;
    if (!is_inside || (must_be_rounded && end - value >= rounding) || limits.size() == kMostLimitsPerDimension) return;
    if (std::ranges::count(limits, value, &Limit::value) == 0)
      limits.push_back({dimension, static_cast<uint64_t>(value), name});
  };
  // Of a width and a height that are equal, the first is taken for dimension 0 and the second for dimension 1.
  for (const IndexValues::Named& integer : overruns.integers()) {
    std::vector<IndexValues::Named> equals = overruns.integers();
    std::erase_if(equals, [&](const IndexValues::Named& other) { return other.value != integer.value; });
    offer(integer.value, equals[std::min<size_t>(dimension, equals.size() - 1)].name, false);
  }
  for (const Fault& fault : overruns.faults) offer(fault.work_item[dimension], "", true);
  offer(Wide{overruns.fault.work_item[dimension]} + 1, "", true);
  if (overruns.fault.object.kind == ObjectRef::Kind::parameter) {
    offer(trial.arguments[overruns.fault.object.index].image_extent[dimension], "", true);
  }
  return limits;
}

NodeId add_is_turned_away(Trial& trial, const std::vector<Limit>& limits) {
  NodeId any = kNoNode;
  for (const Limit& limit : limits) {
    const NodeId id = trial.add_global_id(limit.dimension);
    const NodeId beyond = trial.add(Op::invert, trial.add(Op::less, id, trial.add_constant(limit.value)));
    any = any == kNoNode ? beyond : trial.add(Op::either, any, beyond);
  }
  return any;
}

bool works(const Overruns& overruns, const repair::Guard& guard) {
  Trial changed = overruns.trial;
  for (const Limit& limit : guard.limits) {
    const NodeId id = changed.add_global_id(limit.dimension);
    const NodeId passes = changed.add(Op::less, id, changed.add_constant(limit.value));
    for (SummaryAccess& access : changed.kernel.summary.accesses) {
      if (guard.returns || overruns.is_bad(access)) access.guard = changed.add(Op::both, passes, access.guard);
    }
  }
  return overruns.are_repaired_by(changed) && !loses_valid_access(overruns, guard);
}

}  // namespace

bool has_guard(const Overruns& overruns, uint32_t dimension) {
  Evaluation evaluation(overruns.trial);
  Point point = evaluation.point_of(overruns.fault.work_item);
  point.position[dimension] += kFarOut;
  point.knows_all_rounds = true;
  return std::ranges::all_of(overruns.trial.kernel.summary.accesses, [&](const SummaryAccess& access) {
    return !overruns.is_bad(access) || evaluation.value(access.guard, point) == 0;
  });
}

// What a work-item reads, or keeps in its own memory, matters only through what it then writes for others.
bool loses_valid_access(const Overruns& overruns, const repair::Guard& guard) {
  std::vector<Limit> limits = guard.limits;
  std::erase_if(limits, [&](const Limit& limit) {
    return overruns.trial.range.dimensions > 1 && limit.dimension == 0 && overruns.is_pitch(limit.value);
  });
  return overruns.trial.may_have_valid_access([&](Trial& trial, const SummaryAccess& access) {
    const bool is_shared_write = access.writes && access.target != SummaryAccess::Target::variable;
    return (guard.returns ? is_shared_write : overruns.is_bad(access)) ? add_is_turned_away(trial, limits) : kNoNode;
  });
}

std::optional<repair::Guard> find_guard(const Overruns& overruns) {
  std::vector<std::vector<Limit>> choices{{}};
  for (uint32_t dimension = 0; dimension < overruns.trial.range.dimensions; ++dimension) {
    if (has_guard(overruns, dimension)) continue;
    const std::vector<std::vector<Limit>> earlier = choices;
    for (const Limit& limit : limits_for(overruns, dimension)) {
      for (std::vector<Limit> limits : earlier) {
        limits.push_back(limit);
        choices.push_back(std::move(limits));
      }
    }
  }
  // A guard in more dimensions and by the kernel's own arguments is the one that a person would write.
  std::ranges::stable_sort(choices, std::greater(), [](const std::vector<Limit>& limits) {
    return std::pair(limits.size() - std::ranges::count(limits, "", &Limit::name), limits.size());
  });
  for (const std::vector<Limit>& limits : choices) {
    repair::Guard guard{limits, !overruns.trial.kernel.waits_for_group};
    if (!limits.empty() && works(overruns, guard)) return guard;
  }
  return std::nullopt;
}

}  // namespace clvet::proof
