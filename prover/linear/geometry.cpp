// Models work-item ids as atoms, also when the driver picks the work-group size.
#include "prover/linear/context.hpp"

namespace clvet::proof {
namespace {

// This is above any device's work-group limit.
constexpr uint64_t kLargestGroup = 1 << 16;

}  // namespace

void Context::place_work_items(unsigned grouped) {
  const NDRange& range = inputs_->range;
  for (uint32_t dimension = 0; dimension < 3; ++dimension) {
    const Wide items = range.global[dimension];
    Axis& axis = axes_[dimension];
    axis.grouped = (grouped >> dimension & 1) != 0;
    axis.position = region_.add_atom({0, items - 1});
    if (!axis.grouped) continue;
    Interval sizes{1, range.group_limit != 0 ? range.group_limit : kLargestGroup};
    if (range.uniform_groups) sizes.high = std::min(sizes.high, items);
    if (const std::optional<uint64_t> size = inputs_->local_size(dimension)) sizes = {*size, *size};
    axis.group = region_.add_atom({0, items - 1});
    axis.local = region_.add_atom({0, std::min(sizes.high, items) - 1});
    axis.group_size = region_.add_atom(sizes);
  }
}

void Context::settle_group_size(uint32_t dimension) {
  const Axis& axis = axes_[dimension];
  if (!axis.grouped || region_.empty()) return;
  const NDRange& range = inputs_->range;
  const uint64_t items = range.global[dimension];
  const Linear size = Linear::of(axis.group_size);
  if (!inputs_->local_size(dimension)) {
    Wide room = range.group_limit != 0 ? range.group_limit : kLargestGroup;
    for (const Axis& other : axes_) {
      if (other.grouped && &other != &axis) room /= region_.range(other.group_size).low;
    }
    Interval sizes = region_.range(axis.group_size).meet({1, room});
    if (range.uniform_groups) {
      const auto is_unfit = [&](Wide candidate) {
        budget_.spend(1);
        return !sizes.empty() && items % static_cast<uint64_t>(candidate) != 0;
      };
      while (is_unfit(sizes.low)) ++sizes.low;
      while (is_unfit(sizes.high)) --sizes.high;
    }
    region_.require_within(size, sizes);
    region_.require(Linear::of(axis.local) + 1 - size);
  }
  region_.require(Linear::of(axis.group) + 1 - ceil_divide(items, region_.range(axis.group_size).low));
  region_.require(position(dimension) + 1 - items);
}

Linear Context::position(uint32_t dimension) const {
  const Axis& axis = axes_[dimension];
  if (!axis.grouped || !region_.range(axis.group_size).single()) return form_of(axis.position);
  return Linear::combine(region_.range(axis.group_size).low, form_of(axis.group), 1, form_of(axis.local));
}

Linear Context::work_item_function(NodeId node) {
  const Node& n = nodes_[node];
  const Axis& axis = axes_[n.index];
  const Wide items = inputs_->range.global[n.index];
  if (n.op == Op::global_id) return position(n.index) + inputs_->range.offset[n.index];
  if (!axis.grouped) return Linear::invalid();

  const Interval sizes = region_.range(axis.group_size);
  open_local_size_ |= !sizes.single();
  switch (n.op) {
    case Op::local_id:
      return form_of(axis.local);
    case Op::group_id:
      return form_of(axis.group);
    case Op::group_count: {
      const Linear count = atom_for(node, {ceil_divide(items, sizes.high), ceil_divide(items, sizes.low)});
      region_.require(form_of(axis.group) + 1 - count);
      return count;
    }
    case Op::local_size:
      if (sizes.single() && items % sizes.low != 0) {
        return extreme(node, sizes.low, Linear(items) - form_of(axis.group) * sizes.low, 1);
      }
      if (!sizes.single() && !inputs_->range.uniform_groups) {
        const Linear size = atom_for(node, {1, std::min(sizes.high, items)});
        region_.require(form_of(axis.local) + 1 - size);
        return size;
      }
      return form_of(axis.group_size);
    default:
      return form_of(axis.group_size);
  }
}

}  // namespace clvet::proof
