#include "prover/inputs.hpp"

#include <cstring>

namespace clvet::proof {
namespace {

std::optional<Wide> value_of_argument(const Node& leaf, const Argument& argument) {
  switch (leaf.op) {
    case Op::argument: {
      const size_t size = leaf.type.bits / 8;
      if (leaf.value + size > argument.value.size()) return std::nullopt;
      uint64_t bits = 0;
      std::memcpy(&bits, argument.value.data() + leaf.value, size);
      return wrap(bits, leaf.type);
    }
    case Op::sampler:
      if (!argument.sampler) return std::nullopt;
      return *argument.sampler;
    case Op::is_null:
      if (!argument.extent_known) return std::nullopt;
      return argument.size == 0 && argument.before == 0;
    default:
      if (!argument.extent_known) return std::nullopt;
      return argument.image_extent[leaf.value];
  }
}

}  // namespace

bool Inputs::fits(uint32_t parameter, Interval offsets) const {
  ExtentUse& use = extent_uses[parameter];
  use.reached = use.reached.hull(offsets);
  const bool is_inside = arguments[parameter].extent().contains(offsets);
  use.is_exact |= !is_inside;
  return is_inside;
}

Interval Inputs::extent_of(uint32_t parameter) const {
  extent_uses[parameter].is_exact = true;
  return arguments[parameter].extent();
}

void Inputs::list_placements(std::vector<Placement>& placements) const {
  placements.clear();
  for (size_t index = 0; index < arguments.size(); ++index)
    placements.push_back({extent_uses[index], arguments[index].extent(), arguments[index].before});
}

std::optional<uint64_t> Inputs::local_size(uint32_t dimension) const {
  if (range.local_given) return range.local[dimension];
  if (range.global[dimension] == 1 && (range.uniform_groups || dimension >= range.dimensions)) return 1;
  return std::nullopt;
}

std::optional<Wide> Inputs::value_of(const Node& leaf) const {
  switch (leaf.op) {
    case Op::constant:
      return constant_of(leaf);
    case Op::argument:
    case Op::sampler:
    case Op::is_null:
    case Op::image_extent:
      if (leaf.index >= arguments.size()) return std::nullopt;
      return value_of_argument(leaf, arguments[leaf.index]);
    case Op::invariant:
      return invariants[leaf.index];
    case Op::global_size:
      return range.global[leaf.index];
    case Op::global_offset:
      return range.offset[leaf.index];
    case Op::dimensions:
      return range.dimensions;
    default:
      return std::nullopt;
  }
}

}  // namespace clvet::proof
