#include "prover/judge/coverage.hpp"

namespace clvet::proof {
namespace {

constexpr size_t kMaxNeighbours = 64;

/// Gives blocks of `width` bytes at every value of the form, as far as a box can hold them: an atom that fits no axis
/// is left at one end of its range. The origin is not filled in.
Box arrange(const Region& region, const Linear& offset, Wide width) {
  std::array<Wide, 3> pitch{1, 0, 0};
  std::array<Wide, 3> count{width, 1, 1};
  size_t axis = 0;
  Wide span = width;
  const Linear sorted = offset.by_weight();
  for (const Term term : sorted.terms()) {
    const Wide weight = magnitude(term.factor);
    const Wide steps = region.range(term.atom).high - region.range(term.atom).low;
    if (steps == 0) continue;
    if (weight <= pitch[axis] * count[axis] && floor_modulo(weight, pitch[axis]) == 0) {
      count[axis] += floor_divide(weight, pitch[axis]) * steps;
    } else if (axis < 2 && weight >= span) {
      pitch[++axis] = weight;
      count[axis] = steps + 1;
    } else {
      continue;
    }
    span += weight * steps;
  }
  const auto narrow = [](Wide value) { return static_cast<uint64_t>(std::min<Wide>(value, UINT64_MAX)); };
  return {.extent = {narrow(count[0]), narrow(count[1]), narrow(count[2])},
          .pitch = {narrow(pitch[1]), narrow(pitch[2])}};
}

/// Says whether blocks of `width` at every value of the form are contiguous.
bool is_dense(const Region& region, const Linear& offset, Wide width) {
  const Interval starts = region.box(offset);
  return arrange(region, offset, width).extent[0] == starts.high - starts.low + width;
}

}  // namespace

// Confines the ids and loop counters to the ranges that the guard leaves them. Returns false if the launch is no such
// box.
bool Coverage::enter(const SummaryAccess& access) {
  if (!guards_.enter(access.guard)) return false;
  Context& guarded = guards_.context();
  if (access.offset != kNoNode) guarded.value(access.offset);
  for (const NodeId coordinate : access.coordinates) {
    if (coordinate != kNoNode) guarded.value(coordinate);
  }

  context_.begin(*inputs_, plan_.grouped);
  Region& region = context_.region();
  free_.reset();
  for (uint32_t dimension = 0; dimension < 3; ++dimension) {
    const Linear position = context_.position(dimension);
    if (region.box(position).high >= inputs_->range.global[dimension]) return false;
    for (const Term term : position.terms()) {
      region.require_within(Linear::of(term.atom), guarded.region().range(term.atom));
      free_.set(term.atom);
    }
  }
  for (const Context::Round& round : guarded.rounds()) {
    region.require_within(context_.value(round.node), guarded.region().range(round.atom));
    free_.set(context_.rounds().back().atom);
  }
  return !region.empty();
}

bool Coverage::is_free(const Linear& form) const {
  return form.valid() && !context_.region().empty() &&
         std::ranges::all_of(form.terms(), [&](Term term) { return free_[term.atom]; });
}

bool Coverage::always_holds(NodeId condition) {
  context_.budget().spend(8);
  if (const Node& node = plan_.nodes[condition]; node.op == Op::both) {
    return always_holds(node.operands[0]) && always_holds(node.operands[1]);
  }
  const Context::Scope scope(context_);
  return !context_.assume(condition, false) || context_.region().proves_empty();
}

// Accesses side by side under one guard, such as those to the members of a struct, count as one.
Wide Coverage::joint_width(const SummaryAccess& access, std::span<const SummaryAccess* const> neighbours) {
  const Linear offset = context_.value(access.offset);
  pieces_.clear();
  context_.budget().spend(neighbours.size());
  for (const SummaryAccess* other : neighbours) {
    if (other->guard != access.guard || other->is_sparse) continue;
    const Linear begin = context_.value(other->offset) - offset;
    const Linear end = context_.value(other->end) - offset;
    if (begin.is_constant() && end.is_constant()) pieces_.push_back({begin.constant(), end.constant()});
    if (pieces_.size() == kMaxNeighbours) break;
  }
  std::ranges::sort(pieces_, {}, &Interval::low);
  Wide width = 0;
  for (const Interval& piece : pieces_) {
    if (piece.low <= width) width = std::max(width, piece.high);
  }
  return width;
}

bool Coverage::covers(const SummaryAccess& access, std::span<const SummaryAccess* const> neighbours, Interval offsets) {
  if (plan_.sources_of_address(access).data || !enter(access)) return false;
  const Linear offset = context_.value(access.offset);
  if (!is_free(offset)) return false;
  const Wide width = joint_width(access, neighbours);
  const Interval starts = context_.region().box(offset);
  if (width <= 0 || starts.low > offsets.low || starts.high + width < offsets.high) return false;
  if (!is_dense(context_.region(), offset, width)) return false;
  context_.region().require_within(offset, {offsets.low - width + 1, offsets.high - 1});
  return always_holds(access.guard);
}

std::optional<Box> Coverage::bytes_of(const SummaryAccess& access, std::span<const SummaryAccess* const> neighbours,
                                      Interval offsets, Wide origin) {
  if (plan_.sources_of_address(access).data || !enter(access)) return std::nullopt;
  const Linear offset = context_.value(access.offset);
  if (!is_free(offset)) return std::nullopt;
  // Whatever else a sparse access leaves alone, it touches its first byte.
  const Wide width = std::max<Wide>(joint_width(access, neighbours), 1);
  const Interval starts = context_.region().box(offset);
  if (!offsets.contains({starts.low, starts.high + width}) || !always_holds(access.guard)) return std::nullopt;
  Box box = arrange(context_.region(), offset, width);
  box.origin[0] = static_cast<uint64_t>(starts.low + origin);
  return box;
}

std::optional<Box> Coverage::pixels_of(const SummaryAccess& access) {
  const Argument& image = inputs_->arguments[access.object];
  if (!image.extent_known || !enter(access)) return std::nullopt;
  Box box{.extent = {1, 1, 1}};
  for (size_t axis = 0; axis < 3; ++axis) {
    if (access.coordinates[axis] == kNoNode) {
      if (image.image_extent[axis] > 1) return std::nullopt;
      continue;
    }
    const Linear coordinate = context_.value(access.coordinates[axis]);
    if (!is_free(coordinate) || !is_dense(context_.region(), coordinate, 1)) return std::nullopt;
    // An id that two coordinates share makes a diagonal.
    for (const Term term : coordinate.terms()) free_.reset(term.atom);
    const Interval inside = context_.region().box(coordinate).meet({0, Wide{image.image_extent[axis]} - 1});
    if (inside.empty()) return std::nullopt;
    context_.region().require_within(coordinate, inside);
    box.origin[axis] = static_cast<uint64_t>(inside.low);
    box.extent[axis] = static_cast<uint64_t>(inside.high - inside.low + 1);
  }
  return always_holds(access.guard) ? std::optional(box) : std::nullopt;
}

}  // namespace clvet::proof
