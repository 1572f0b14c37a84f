#include "layer/model/order.hpp"

#include <algorithm>

namespace clvet {
namespace {

// Past this many independent commands that nobody waits for, new ones queue behind the oldest. That bounds memory,
// and can only hide a hazard between commands this far apart.
constexpr size_t kMaxLanesPerQueue = 4096;

bool covers(const Clock* clock, Tick tick) {
  if (clock == nullptr) return false;
  const auto found = std::ranges::lower_bound(clock->ticks, tick.lane, {}, &Tick::lane);
  return found != clock->ticks.end() && found->lane == tick.lane && found->sequence >= tick.sequence;
}

void keep_latest_of_each_lane(std::vector<Tick>& ticks) {
  std::ranges::sort(ticks, [](Tick a, Tick b) { return a.lane != b.lane ? a.lane < b.lane : a.sequence > b.sequence; });
  const auto repeats = std::ranges::unique(ticks, {}, &Tick::lane);
  ticks.erase(repeats.begin(), repeats.end());
}

}  // namespace

Position Order::append(Timeline& timeline, std::span<const Position> waits, Fence fence) {
  Position next;
  if (!timeline.out_of_order) {
    if (timeline.lanes.empty()) timeline.lanes.push_back(new_lane());
    const uint32_t lane = timeline.lanes.front();
    const Tick before = timeline.floor.tick;
    // On its own lane the previous command needs no entry in the clock.
    timeline.floor.after = join(timeline.floor, waits, before.lane != lane);
    timeline.floor.tick = {lane, ++lanes_[lane].issued};
    return timeline.floor;
  }

  const bool waits_for_all = fence != Fence::none && waits.empty();
  next.after = waits_for_all ? end_of(timeline).after : join(timeline.floor, waits, true);
  const uint32_t lane = choose_lane(timeline, next);
  next.tick = {lane, ++lanes_[lane].issued};
  remember_loose(timeline, next);
  // Folding the barrier's own tick into the clock lets all later commands share that clock.
  if (fence == Fence::barrier) timeline.floor = {{}, join(next, {}, true)};
  return next;
}

Position Order::end_of(Timeline& timeline) const {
  if (!timeline.out_of_order) return timeline.floor;
  timeline.loose.push_back(timeline.floor);
  timeline.all = {{}, join(timeline.all, timeline.loose, false)};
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

std::shared_ptr<const Clock> Order::join(const Position& base, std::span<const Position> others,
                                         bool with_base_tick) const {
  const auto adds_nothing = [&](const Position& other) {
    if (other.tick.lane == 0) return other.after == nullptr;
    const bool on_base_lane = other.tick.lane == base.tick.lane && other.tick.sequence <= base.tick.sequence;
    return on_base_lane || is_complete(other.tick);
  };
  const bool base_adds_tick = with_base_tick && !is_complete(base.tick);
  if (!base_adds_tick && std::ranges::all_of(others, adds_nothing)) return base.after;

  auto clock = std::make_shared<Clock>();
  const Clock* previous = nullptr;
  const auto take = [&](const Position& position) {
    clock->ticks.push_back(position.tick);
    const Clock* after = position.after.get();
    if (after == nullptr || after == previous || after->known_complete) return;
    previous = after;
    clock->ticks.insert(clock->ticks.end(), after->ticks.begin(), after->ticks.end());
    clock->gates.insert(clock->gates.end(), after->gates.begin(), after->gates.end());
  };
  take(base);
  for (const Position& other : others) take(other);

  std::erase_if(clock->ticks, [this](Tick tick) { return is_complete(tick); });
  keep_latest_of_each_lane(clock->ticks);
  std::erase_if(clock->gates, [](const auto& gate) { return gate->open; });
  std::ranges::sort(clock->gates, {}, [](const auto& gate) { return gate->event_number; });
  clock->gates.erase(std::unique(clock->gates.begin(), clock->gates.end()), clock->gates.end());
  if (clock->ticks.empty() && clock->gates.empty()) return nullptr;
  return clock;
}

uint32_t Order::choose_lane(Timeline& timeline, const Position& next) {
  // A lane can go on when its last command precedes the new one. The newest and the oldest are the likely ones.
  std::deque<uint32_t>& lanes = timeline.lanes;
  if (!lanes.empty() && precedes(last_of(lanes.back()), next)) return lanes.back();
  if (!lanes.empty() && (precedes(last_of(lanes.front()), next) || lanes.size() >= kMaxLanesPerQueue)) {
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
    return lane;
  }
  lanes_.emplace_back();
  return static_cast<uint32_t>(lanes_.size() - 1);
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

Position Order::position_of(std::shared_ptr<const Gate> gate) {
  auto clock = std::make_shared<Clock>();
  clock->gates.push_back(std::move(gate));
  return {{}, std::move(clock)};
}

void Order::complete(const Position& position) {
  const auto mark = [this](Tick tick) {
    lanes_[tick.lane].completed = std::max(lanes_[tick.lane].completed, tick.sequence);
  };
  mark(position.tick);
  if (position.after == nullptr || position.after->known_complete) return;
  for (const Tick tick : position.after->ticks) mark(tick);
  position.after->known_complete = true;
}

void Order::complete_everything() {
  for (Lane& lane : lanes_) lane.completed = lane.issued;
}

bool Order::precedes(Tick earlier, const Position& later) const {
  if (earlier.lane == later.tick.lane && earlier.sequence < later.tick.sequence) return true;
  return is_complete(earlier) || covers(later.after.get(), earlier);
}

std::vector<std::shared_ptr<const Gate>> Order::closed_gates(const Position& position) {
  std::vector<std::shared_ptr<const Gate>> closed;
  if (position.after == nullptr) return closed;
  std::ranges::copy_if(position.after->gates, std::back_inserter(closed), [](const auto& gate) { return !gate->open; });
  return closed;
}

bool Order::is_gated(const Position& position) {
  return position.after != nullptr &&
         std::ranges::any_of(position.after->gates, [](const auto& gate) { return !gate->open; });
}

}  // namespace clvet
