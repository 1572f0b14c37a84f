// Evaluates summary nodes for one work-item. A witness counts only once this has confirmed it.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "common/kernel/step_budget.hpp"
#include "prover/inputs.hpp"

namespace clvet::proof {

/// Names a work-item and a round of each loop. A loop that is not listed is in its first round.
struct Point {
  std::array<uint64_t, 3> position{};  // the global id less the offset
  std::vector<std::pair<NodeId, uint64_t>> rounds;
  // Only explanations use these.
  std::optional<std::pair<NodeId, Wide>> datum;  // the value of one opaque node
  bool knows_all_rounds = true;                  // If not, the round of a loop that is not listed is unknown.
};

class Concrete {
 public:
  Concrete(std::span<const Node> nodes, StepBudget& budget) : nodes_(nodes), budget_(budget), memos_(nodes.size()) {}

  /// Takes the same nodes, and more behind them.
  void extend(std::span<const Node> nodes);
  void begin(const Inputs& inputs);
  void move_to(const Point& point);

  /// Gives nothing when the value depends on data, or on the driver's choice of a work-group size.
  std::optional<Wide> value(NodeId node);
  /// Says whether the node was needed since the last move, and its result did not fit.
  bool overflowed(NodeId node) const { return memos_[node].stamp == stamp_ && memos_[node].overflowed; }

  std::array<uint64_t, 3> global_id() const;
  const Point& point() const { return point_; }

 private:
  struct Memo {
    std::optional<Wide> value;
    uint64_t stamp = 0;
    bool overflowed = false;
  };

  std::optional<Wide> result(NodeId node);
  std::optional<Wide> work_item_function(const Node& node) const;
  std::optional<Wide> connective(const Node& node);
  std::optional<Wide> reached(const Node& node);
  uint64_t* round_of(NodeId iteration);

  std::span<const Node> nodes_;
  StepBudget& budget_;
  const Inputs* inputs_ = nullptr;
  Point point_;
  std::vector<Memo> memos_;
  uint64_t stamp_ = 1;
  int64_t replay_budget_ = 0;
};

}  // namespace clvet::proof
