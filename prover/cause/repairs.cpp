#include "prover/cause/repairs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "prover/cause/guards.hpp"

namespace clvet::proof {
namespace {

using Found = std::optional<Repair>;
using Why = repair::LargerObjects::Why;

constexpr size_t kMostGroupSizes = 16;

Found try_three_lanes(const Overruns& overruns) {
  Trial changed = overruns.trial;
  for (SummaryAccess& access : changed.kernel.summary.accesses) {
    if (!overruns.is_bad(access)) continue;
    const AccessSite& site = changed.program->sites[access.site];
    if (site.builtin != "vload4" && site.builtin != "vstore4") return std::nullopt;
    if (changed.size_of(object_reached_by(access)) % (3 * uint64_t{site.type.lane_size}) != 0) return std::nullopt;
    access.end = changed.add(Op::subtract, access.end, changed.add_constant(site.type.lane_size));
  }
  return overruns.are_repaired_by(changed) ? Found(repair::ThreeLanes()) : std::nullopt;
}

/// Gives the elements that each object needs, or nothing if one of them cannot simply be made larger.
std::map<uint32_t, uint64_t> needed_elements(const Overruns& overruns) {
  std::map<uint32_t, uint64_t> needed;
  for (const Fault& fault : overruns.faults) {
    if (fault.object.kind != ObjectRef::Kind::parameter || fault.width == 0 || fault.offset < 0) return {};
    const uint64_t element = std::max<uint64_t>(overruns.trial.kernel.parameters[fault.object.index].type.size, 1);
    const uint64_t reach = fault.reach.value_or(fault.offset + fault.width);
    needed[fault.object.index] = std::max(needed[fault.object.index], (reach + element - 1) / element);
  }
  return needed;
}

Found if_it_works(const Overruns& overruns, const repair::LargerObjects& larger) {
  Trial changed = overruns.trial;
  for (const auto& [parameter, size] : larger.sizes) changed.arguments[parameter].size = size;
  return !larger.sizes.empty() && overruns.are_repaired_by(changed) ? Found(larger) : std::nullopt;
}

Found try_other_unit(const Overruns& overruns, Why why) {
  repair::LargerObjects larger{why};
  for (const auto& [parameter, count] : needed_elements(overruns)) {
    const TypeInfo& type = overruns.trial.kernel.parameters[parameter].type;
    const uint64_t size = overruns.trial.arguments[parameter].size;
    const bool is_triple = type.name.ends_with('3') && type.size == 4 * uint64_t{type.lane_size};
    const bool fits = why == Why::elements_for_bytes ? size == count : is_triple && size == count * 3 * type.lane_size;
    if (!fits) return std::nullopt;
    larger.sizes[parameter] = count * type.size;
  }
  return if_it_works(overruns, larger);
}

/// Any object can be made large enough. That is the repair only if the launch shows that so many elements are meant.
std::string source_of_count(const Overruns& overruns, uint32_t parameter, uint64_t count) {
  const Trial& trial = overruns.trial;
  for (const IndexValues::Named& first : overruns.integers()) {
    if (first.value == count) return fmt::format("{} is {}", first.name, count);
  }
  for (const IndexValues::Named& first : overruns.integers()) {
    for (const IndexValues::Named& second : overruns.integers()) {
      if (first.value * second.value == count) return fmt::format("{} * {} is {}", first.name, second.name, count);
    }
  }
  uint64_t items = 1;
  uint64_t group_size = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    items *= trial.range.global[axis];
    group_size *= trial.range.local[axis];
  }
  if (trial.kernel.parameters[parameter].space == AddressSpace::local) {
    return trial.range.local_given && count == group_size ? fmt::format("a group has {} work-items", count) : "";
  }
  if (trial.range.local_given && group_size > 1 && count * group_size == items)
    return fmt::format("there are {} groups", count);
  for (uint32_t other = 0; other < trial.arguments.size(); ++other) {
    const Parameter& declared = trial.kernel.parameters[other];
    if (declared.kind == ParameterKind::pointer && trial.arguments[other].size == count * declared.type.size) {
      return fmt::format("'{}' has {}", declared.name, count);
    }
  }
  return "";
}

Found try_larger_objects(const Overruns& overruns) {
  repair::LargerObjects larger;
  for (const auto& [parameter, count] : needed_elements(overruns)) {
    const std::string source = source_of_count(overruns, parameter, count);
    if (source.empty()) return std::nullopt;
    if (parameter == overruns.fault.object.index) larger.count_source = source;
    larger.sizes[parameter] = count * std::max<uint64_t>(overruns.trial.kernel.parameters[parameter].type.size, 1);
  }
  return if_it_works(overruns, larger);
}

/// Says whether a bad site makes valid accesses where the operands of the comparison are equal.
bool boundary_is_needed(const Overruns& overruns, uint32_t comparison) {
  Evaluation evaluation(overruns.trial);
  const Point point = evaluation.point_of(overruns.fault.work_item);
  const auto is_pitch = [&](NodeId operand) {
    const std::optional<Wide> value = evaluation.value(operand, point);
    return value && overruns.is_pitch(*value);
  };
  return overruns.trial.may_have_valid_access([&](Trial& trial, const SummaryAccess& access) {
    NodeId any = kNoNode;
    if (!overruns.is_bad(access)) return any;
    const std::vector<NodeId> tests = evaluation.nodes_below(access.guard);
    for (const Boundary& boundary : overruns.trial.kernel.summary.boundaries) {
      if (boundary.comparison != comparison || !std::ranges::binary_search(tests, boundary.test)) continue;
      if (std::ranges::any_of(boundary.operands, is_pitch)) continue;
      const NodeId equal = trial.add(Op::equal, boundary.operands[0], boundary.operands[1]);
      any = any == kNoNode ? equal : trial.add(Op::either, any, equal);
    }
    return any;
  });
}

Found try_comparisons(const Overruns& overruns, const Explanation& explanation) {
  for (uint32_t index = 0; index < explanation.comparisons.size(); ++index) {
    Trial changed = overruns.trial;
    changed.kernel.summary = explanation.comparisons[index].summary;
    if (overruns.are_repaired_by(changed) && !boundary_is_needed(overruns, index)) return repair::Comparison{index};
  }
  return std::nullopt;
}

bool is_legal(const NDRange& range) {
  for (size_t axis = 0; axis < 3 && range.local_given && range.uniform_groups; ++axis) {
    if (range.global[axis] % range.local[axis] != 0) return false;
  }
  return true;
}

Found try_swapped_dimensions(const Overruns& overruns) {
  const NDRange& given = overruns.trial.range;
  for (uint32_t second = 1; second < given.dimensions; ++second) {
    for (uint32_t first = 0; first < second; ++first) {
      Trial changed = overruns.trial;
      std::swap(changed.range.global[first], changed.range.global[second]);
      std::swap(changed.range.offset[first], changed.range.offset[second]);
      if (changed.kernel.required_group_size[0] == 0)
        std::swap(changed.range.local[first], changed.range.local[second]);
      if (is_legal(changed.range) && overruns.are_repaired_by(changed)) return repair::SwappedDimensions{changed.range};
    }
  }
  return std::nullopt;
}

Found try_smaller_groups(const Overruns& overruns) {
  const Trial& trial = overruns.trial;
  if (!trial.range.local_given || trial.kernel.required_group_size[0] != 0) return std::nullopt;
  if (trial.program->sites[overruns.fault.site].space != AddressSpace::local) return std::nullopt;

  std::vector<std::array<uint64_t, 3>> sizes{trial.range.local};
  for (uint32_t axis = 0; axis < trial.range.dimensions; ++axis) {
    const uint64_t given = trial.range.local[axis];
    // A group that is smaller by one would hide an index that is off by one.
    std::set<uint64_t> smaller{(overruns.fault.work_item[axis] - trial.range.offset[axis]) % given};
    smaller.erase(given - 1);
    for (uint64_t size = 2; size < given; size *= 2) smaller.insert(size);
    smaller.erase(0);
    for (std::array<uint64_t, 3> local : std::vector(sizes)) {
      for (const uint64_t size : smaller) {
        local[axis] = size;
        sizes.push_back(local);
      }
    }
  }
  // Large groups come first, and among equals the squarest.
  std::ranges::sort(sizes, std::greater(), [](const std::array<uint64_t, 3>& local) {
    return std::pair(local[0] * local[1] * local[2], std::min(local[0], local[1]));
  });
  sizes.resize(std::min(sizes.size(), kMostGroupSizes + 1));
  // An object that fits no group exactly, as one with a missing halo, is too small for a reason of its own.
  const uint64_t room = trial.size_of(overruns.fault.object) / std::max<uint64_t>(overruns.fault.width, 1);
  for (const std::array<uint64_t, 3>& local : std::span(sizes).subspan(1)) {
    Trial changed = trial;
    changed.range.local = local;
    if (!is_legal(changed.range) || !overruns.are_repaired_by(changed)) continue;
    const bool fit_before = room == trial.range.local[0] * trial.range.local[1] * trial.range.local[2];
    return fit_before ? std::nullopt : Found(repair::SmallerGroups{local});
  }
  return std::nullopt;
}

Found try_smaller_range(const Overruns& overruns) {
  for (uint32_t dimension = 0; dimension < overruns.trial.range.dimensions; ++dimension) {
    const uint64_t limit = overruns.fault.work_item[dimension];
    Trial changed = overruns.trial;
    changed.range.global[dimension] = limit - changed.range.offset[dimension];
    if (changed.range.global[dimension] == 0 || !is_legal(changed.range) || has_guard(overruns, dimension)) continue;
    if (overruns.are_repaired_by(changed) && !loses_valid_access(overruns, {{{dimension, limit}}, true})) {
      return repair::SmallerRange{dimension, changed.range.global[dimension]};
    }
  }
  return std::nullopt;
}

}  // namespace

// The more particular a repair is, the likelier it is the mistake when it works, so the general ones come last.
std::optional<Repair> find_repair(const Trial& trial, const Fault& fault, const Explanation& explanation) {
  if (fault.object.kind == ObjectRef::Kind::unknown || !trial.kernel.summary.failure.empty()) return std::nullopt;
  const Overruns overruns(trial, fault);
  if (Found found = try_three_lanes(overruns)) return found;
  if (Found found = try_other_unit(overruns, Why::elements_for_bytes)) return found;
  if (Found found = try_other_unit(overruns, Why::vectors_of_three)) return found;
  if (Found found = try_comparisons(overruns, explanation)) return found;
  if (Found found = try_swapped_dimensions(overruns)) return found;
  if (std::optional<repair::Guard> guard = find_guard(overruns)) return *guard;
  if (Found found = try_larger_objects(overruns)) return found;
  if (Found found = try_smaller_groups(overruns)) return found;
  return try_smaller_range(overruns);
}

}  // namespace clvet::proof
