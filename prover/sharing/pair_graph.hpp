// Lets a search ask about several work-items at once, each in its own rounds of the loops.
#pragma once

#include <array>
#include <initializer_list>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "prover/search/search.hpp"

namespace clvet::proof {

/// Lists the loops around a place, outermost first, by their numbers in the summary.
using LoopNest = std::vector<uint32_t>;

LoopNest nest_of(const AccessSummary& summary, uint32_t inner_loop);
size_t common_depth(const LoopNest& a, const LoopNest& b);

/// A graph holds copies of a summary's nodes for one launch, in which ids and rounds are replaced. What a question
/// leaves open is a variable. A search sees each variable as the counter of a loop, so it needs no notion of a second
/// work-item. Equal nodes are shared, and so two copies agree wherever they are computed from the same values.
class PairGraph {
 public:
  static constexpr NodeId kFalse = 0;
  static constexpr NodeId kTrue = 1;

  using Ids = std::array<NodeId, 3>;

  /// A view stands for one work-item, in one round of each of some nested loops.
  using View = uint32_t;

  struct Item {
    Ids position;  // the global id less the offset
    Ids group;     // Like the next, this is kNoNode where the driver picks the size of the groups.
    Ids local;
    NodeId exists;  // The ids are those of a work-item of the launch.
    View view;      // outside all loops
  };

  /// Any call may throw StepBudget::Exhausted. The graph stays usable.
  PairGraph(const Plan& plan, const Inputs& inputs, StepBudget& budget);

  NodeId constant(Wide value);
  /// The operation is exact.
  NodeId apply(Op op, NodeId a, NodeId b);
  NodeId less(NodeId a, NodeId b) { return apply(Op::less, a, b); }
  NodeId equal(NodeId a, NodeId b) { return a == b ? kTrue : apply(Op::equal, a, b); }
  NodeId plus(NodeId a, Wide number) { return number == 0 ? a : apply(Op::add, a, constant(number)); }
  NodeId invert(NodeId condition) { return apply(Op::invert, condition, kNoNode); }
  NodeId both(NodeId a, NodeId b);
  /// A search assumes the conditions in this order, so those that bound variables should come first.
  NodeId all_of(std::initializer_list<NodeId> conditions);
  NodeId differ(const Ids& a, const Ids& b);

  // These are variables, which are never negative. A side is 0 or 1, and each has its own.
  NodeId round(uint32_t side, uint32_t loop) { return variable(Role::round, side, loop); }
  NodeId distance() { return variable(Role::distance, 0, 0); }

  /// Says whether the size of the groups is known. The next three need that.
  bool has_groups() const;
  Ids any_group(uint32_t side);
  Ids any_local_id(uint32_t side);
  Item item_in(const Ids& group, const Ids& local);
  /// Has one variable for each dimension, where an item in a group has two.
  Item any_item(uint32_t side);

  View in_round(View outer, uint32_t loop, NodeId round);
  /// Gives a node of the summary as the view sees it. A loop that the view has not entered is in its first round.
  NodeId copy(View view, NodeId node);

  /// Call this whenever the budget has been refilled.
  void begin_searches() { search_.begin(own_inputs_); }
  /// Looks for values of the variables that meet the condition. Cases are first split on what `focus` is computed from.
  Outcome search(NodeId condition, NodeId focus, int cases);
  /// Evaluates a node where the latest search has found the condition met.
  std::optional<Wide> value(NodeId node);

 private:
  enum class Role : uint8_t { position, group, local, round, distance };

  struct Frame {
    View root;
    View outer;        // A root has no such view, and no loop.
    NodeId iteration;  // of the summary
    NodeId round;
    Ids position, group, local;  // Only a root has these.
  };
  struct NodeHash {
    size_t operator()(const Node& node) const;
  };

  NodeId append(const Node& node);
  NodeId intern(const Node& node);
  NodeId fold(const Node& node);
  NodeId variable(Role role, uint32_t side, uint32_t number);
  NodeId variable_below(Role role, uint32_t side, uint32_t dimension, uint64_t count);
  uint64_t group_count(uint32_t dimension) const;
  Item place(Item item);
  NodeId copy_anew(View view, NodeId node);
  NodeId work_item_function(const Frame& root, const Node& node);

  const Plan& plan_;
  const Inputs& inputs_;
  Inputs own_inputs_;  // These are empty, since the copies hold all that is known of the launch.
  StepBudget& budget_;
  std::vector<Node> nodes_;
  std::unordered_map<Node, NodeId, NodeHash> numbers_;
  NodeTable table_;
  Search search_;
  std::vector<Frame> frames_;                      // by view
  std::map<Ids, View> roots_;                      // by position
  std::map<std::array<uint32_t, 3>, View> inner_;  // by outer view, loop and round
  std::unordered_map<uint64_t, NodeId> copies_;    // by view and node
};

}  // namespace clvet::proof
