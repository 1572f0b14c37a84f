#include "layer/model/order.hpp"

#include <algorithm>

namespace clvet {
namespace {

// Past this many independent commands that nobody waits for, new ones queue behind the oldest. That bounds memory,
// and can only hide a hazard between commands this far apart.
constexpr size_t kMaxLanesPerQueue = 4096;

VectorClock commands_before(const Position& position) {
  return position.after != nullptr ? position.after->commands : VectorClock();
}

std::shared_ptr<Latch> latch_of(const Position& position) {
  return position.after != nullptr ? position.after->latch : nullptr;
}

bool is_listed_before(Tick earlier, const Position& later) {
  return later.after != nullptr && later.after->commands.covers(earlier);
}

}  // namespace

Position Order::append(Timeline& timeline, std::span<const Position> waits, Fence fence) {
  if (!timeline.out_of_order) {
    if (timeline.lanes.empty()) timeline.lanes.push_back(new_lane());
    if (!waits.empty()) timeline.floor.after = join(timeline.floor, waits);
    return append_in_order(timeline);
  }

  Position next;
  const bool waits_for_all = fence != Fence::none && waits.empty();
  next.after = waits_for_all ? end_of(timeline).after : join(timeline.floor, waits);
  const uint32_t lane = choose_lane(timeline, next);
  next.tick = {lane, ++lanes_[lane].issued};
  remember_loose(timeline, next);
  // Folding the barrier's own tick into the clock lets all later commands share that clock.
  if (fence == Fence::barrier) timeline.floor = {{}, join({}, {&next, 1})};
  return next;
}

Position Order::end_of(Timeline& timeline) const {
  if (!timeline.out_of_order) return timeline.floor;
  timeline.loose.push_back(timeline.floor);
  timeline.all = {{}, join(timeline.all, timeline.loose)};
  timeline.loose.clear();
  return timeline.all;
}

bool Order::has_gated_command(const Timeline& timeline) {
  return is_gated(timeline.floor) || is_gated(timeline.all) || std::ranges::any_of(timeline.loose, is_gated);
}

void Order::remember_loose(Timeline& timeline, const Position& position) const {
  timeline.loose.push_back(position);
  if (timeline.loose.size() >= kMaxLanesPerQueue) end_of(timeline);
}

/// Says whether `later` is known to have all of the ticks of `earlier`, so that their clocks need no merging.
bool Order::implies(const Position& later, const Position& earlier) const {
  const Tick tick = earlier.tick;
  if (tick.lane == 0 || lanes_[tick.lane].crowded) return false;
  return (tick.lane == later.tick.lane && tick.sequence <= later.tick.sequence) || is_listed_before(tick, later);
}

/// Leaves out what `base` implies. Neighbours share most of their clocks, so merging by halves keeps each merge small.
VectorClock Order::clock_of(std::span<const Position> positions, const Position& base) const {
  if (positions.size() > 1) {
    const size_t half = positions.size() / 2;
    return clock_of(positions.first(half), base).merged_with(clock_of(positions.subspan(half), base));
  }
  if (positions.empty() || implies(base, positions.front())) return {};
  const Position& only = positions.front();
  if (only.tick.lane == 0) return commands_before(only);
  return is_complete(only.tick) ? VectorClock() : commands_before(only).with(only.tick);
}

std::shared_ptr<const Prerequisites> Order::join(const Position& base, std::span<const Position> others) const {
  Prerequisites joined{clock_of(others, base), latch_of(base)};
  const bool has_base = base.tick.lane != 0 && !lanes_[base.tick.lane].crowded && joined.commands.covers(base.tick);
  if (!has_base) joined.commands = commands_before(base).merged_with(joined.commands);
  for (const Position& other : others) {
    if (is_gated(other)) joined.latch = latch_behind(joined.latch, other.after->latch);
  }
  if (joined.commands.is_same(commands_before(base)) && joined.latch == latch_of(base)) return base.after;
  return std::make_shared<Prerequisites>(std::move(joined));
}

uint32_t Order::choose_lane(Timeline& timeline, const Position& next) {
  // A lane can go on when its last command precedes the new one. The newest and the oldest are the likely ones.
  std::deque<uint32_t>& lanes = timeline.lanes;
  if (!lanes.empty() && precedes(last_of(lanes.back()), next)) return lanes.back();
  if (!lanes.empty() && (precedes(last_of(lanes.front()), next) || lanes.size() >= kMaxLanesPerQueue)) {
    continue_lane(lanes.front(), next);
    lanes.push_back(lanes.front());
    lanes.pop_front();
  } else {
    lanes.push_back(new_lane());
  }
  return lanes.back();
}

uint32_t Order::new_lane() {
  if (!retired_.empty() && (is_complete(last_of(retired_.front())) || retired_.size() > kMaxLanesPerQueue)) {
    const uint32_t lane = retired_.front();
    retired_.pop_front();
    continue_lane(lane, {});
    return lane;
  }
  lanes_.emplace_back();
  return static_cast<uint32_t>(lanes_.size() - 1);
}

void Order::continue_lane(uint32_t lane, const Position& next) {
  if (!precedes(last_of(lane), next)) lanes_[lane].crowded = true;
}

void Order::retire(Timeline& timeline) {
  for (const uint32_t lane : timeline.lanes) {
    if (is_complete(last_of(lane))) {
      retired_.push_front(lane);
    } else {
      retired_.push_back(lane);
    }
  }
  timeline.lanes.clear();
}

Position Order::position_of(std::shared_ptr<Gate> gate) {
  return {{}, std::make_shared<Prerequisites>(Prerequisites{{}, std::move(gate)})};
}

void Order::complete(const Position& position) {
  const auto mark = [this](Tick tick) {
    lanes_[tick.lane].completed = std::max(lanes_[tick.lane].completed, tick.sequence);
  };
  mark(position.tick);
  if (position.after != nullptr) position.after->commands.retire(mark);
}

void Order::complete_everything() {
  for (Lane& lane : lanes_) lane.completed = lane.issued;
}

bool Order::precedes(Tick earlier, const Position& later) const {
  if (earlier.lane == later.tick.lane && earlier.sequence < later.tick.sequence) return true;
  return is_complete(earlier) || is_listed_before(earlier, later);
}

std::vector<std::shared_ptr<const Gate>> Order::closed_gates(const Position& position) {
  return closed_gates_before(latch_of(position));
}

bool Order::is_gated(const Position& position) {
  return position.after != nullptr && position.after->latch != nullptr && !position.after->latch->open;
}

bool Order::is_behind_failed_gate(const Position& position) {
  const std::shared_ptr<Latch> latch = latch_of(position);
  return latch != nullptr && latch->failed;
}

}  // namespace clvet
