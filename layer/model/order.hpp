// Tracks which commands happen before which, and which the application knows to be complete.
//
// Commands lie in lanes, within which they are totally ordered. An in-order queue is one lane; an out-of-order queue is
// split into as many as it has independent commands. A vector clock names what a command follows in other lanes.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "layer/model/gate.hpp"
#include "layer/model/vector_clock.hpp"

namespace clvet {

struct Prerequisites {
  VectorClock commands;
  std::shared_ptr<Latch> latch;  // null when no user event held the command back
};

/// A position is a command together with all that it waits for outside its own lane.
struct Position {
  Tick tick;
  std::shared_ptr<const Prerequisites> after;
};

/// Holds the ordering state of one queue.
struct Timeline {
  bool out_of_order = false;
  Position floor;               // what every new command follows: the last one in order, else the last barrier
  std::deque<uint32_t> lanes;   // least recently used first
  Position all;                 // out of order: follows every command up to the last full marker or barrier
  std::vector<Position> loose;  // ... and the commands since, while they may be incomplete
};

enum class Fence : uint8_t {
  none,
  marker,   // with no wait list, it waits for all earlier commands
  barrier,  // a marker that all later commands wait for
};

class Order {
 public:
  /// Gives a new command its place on a queue.
  Position append(Timeline& timeline, std::span<const Position> waits, Fence fence);

  /// Does the same for a command that waits for no event, on a queue that is in order and has had a command.
  const Position& append_in_order(Timeline& timeline) {
    const uint32_t lane = timeline.lanes.front();
    timeline.floor.tick = {lane, ++lanes_[lane].issued};
    return timeline.floor;
  }

  /// Returns a position that stands for every command on the queue so far.
  Position end_of(Timeline& timeline) const;

  /// Lets other queues use the lanes of one that is gone.
  void retire(Timeline& timeline);

  static Position position_of(std::shared_ptr<Gate> gate);

  /// The application has waited for this command, and so for all that it follows.
  void complete(const Position& position);
  void complete_everything();

  bool is_complete(Tick tick) const { return lanes_[tick.lane].completed >= tick.sequence; }

  /// Says whether `earlier` is certain to end before `later` starts.
  bool precedes(Tick earlier, const Position& later) const;

  /// Returns the user events that still hold a command back.
  static std::vector<std::shared_ptr<const Gate>> closed_gates(const Position& position);
  static bool is_gated(const Position& position);
  static bool is_behind_failed_gate(const Position& position);
  static bool has_gated_command(const Timeline& timeline);

 private:
  struct Lane {
    uint64_t issued = 0;
    uint64_t completed = 0;
    bool crowded = false;  // It has taken a command that does not follow the one before.
  };

  /// Returns what a command follows when it follows `base` and `others`. The base's own tick may be left out.
  std::shared_ptr<const Prerequisites> join(const Position& base, std::span<const Position> others) const;
  VectorClock clock_of(std::span<const Position> positions, const Position& base) const;
  bool implies(const Position& later, const Position& earlier) const;
  uint32_t choose_lane(Timeline& timeline, const Position& next);
  uint32_t new_lane();
  void continue_lane(uint32_t lane, const Position& next);
  void remember_loose(Timeline& timeline, const Position& position) const;
  Tick last_of(uint32_t lane) const { return {lane, lanes_[lane].issued}; }

  std::vector<Lane> lanes_{1};
  std::deque<uint32_t> retired_;
};

}  // namespace clvet
