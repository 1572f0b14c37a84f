// A vector clock holds the latest tick of each of some lanes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace clvet {

/// Identifies one command. The default value stands for something that is complete already.
struct Tick {
  uint32_t lane = 0;
  uint64_t sequence = 0;

  friend bool operator==(Tick, Tick) = default;
};

/// A clock is a constant tree that shares all it can with those it was made from. So a clock that differs from another
/// in one lane costs time and memory in the logarithm of the number of lanes.
class VectorClock {
 public:
  /// Says whether the clock has this tick, or a later one of its lane.
  bool covers(Tick tick) const;

  VectorClock with(Tick tick) const;
  VectorClock merged_with(const VectorClock& other) const;

  /// Visits the ticks that no earlier call has visited, through any clock. Later merges may leave those out.
  void retire(const std::function<void(Tick)>& visit) const;

  /// Says whether the two are one tree. Equal clocks need not be.
  bool is_same(const VectorClock& other) const { return root_ == other.root_; }

  struct Node;

 private:
  std::shared_ptr<const Node> root_;
};

}  // namespace clvet
