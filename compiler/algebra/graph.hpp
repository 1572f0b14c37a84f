// Builds summary nodes, sharing equal ones and simplifying as it goes.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "common/kernel/arithmetic.hpp"
#include "common/kernel/step_budget.hpp"

namespace clvet::compiler {

class Graph {
 public:
  /// All work on the graph is paid for from the budget, so any call may throw StepBudget::Exhausted.
  explicit Graph(StepBudget& budget);

  void spend(uint64_t steps) const { budget_.spend(steps); }

  const Node& operator[](NodeId node) const { return nodes_[node]; }
  NodeId size() const { return static_cast<NodeId>(nodes_.size()); }

  /// The answer holds for every launch.
  Interval range(NodeId node) const { return facts_[node].range; }
  std::optional<Wide> known(NodeId node) const;
  bool is(NodeId node, Wide value) const { return known(node) == value; }
  /// Says whether the node is computed from an opaque or iteration node numbered `first` or later.
  bool varies_since(NodeId node, NodeId first) const { return facts_[node].unknowns_end > first; }
  /// Says whether some launch could make the node poison.
  bool may_be_poison(NodeId node) const { return facts_[node].may_be_poison; }

  NodeId constant(Wide value);
  NodeId leaf(Op op, IntType type, uint32_t index, uint64_t value = 0);
  NodeId opaque(IntType type) { return fresh(Op::opaque, type); }
  NodeId poison(IntType type);
  NodeId iteration() { return fresh(Op::iteration, kUnsignedLong); }

  NodeId convert(NodeId a, IntType type, Overflow overflow = Overflow::wraps);
  NodeId binary(Op op, NodeId a, NodeId b, IntType type = kUnbounded, Overflow overflow = Overflow::wraps);
  NodeId select(NodeId condition, NodeId if_true, NodeId if_false);
  NodeId clamp(NodeId a, NodeId low, NodeId high) { return binary(Op::minimum, binary(Op::maximum, a, low), high); }

  NodeId less(NodeId a, NodeId b);
  NodeId at_most(NodeId a, NodeId b) { return invert(less(b, a)); }
  NodeId within(NodeId a, Interval range);
  NodeId equal(NodeId a, NodeId b);
  NodeId nonzero(NodeId a) { return invert(equal(a, kFalse)); }
  NodeId invert(NodeId condition);
  NodeId both(NodeId a, NodeId b) { return connect(Op::both, a, b); }
  NodeId either(NodeId a, NodeId b) { return connect(Op::either, a, b); }
  NodeId reached(NodeId iteration, NodeId goes_on);
  bool are_opposite(NodeId a, NodeId b) const;

  /// Builds the same operation on other operands.
  NodeId rebuild(const Node& node);

  static constexpr NodeId kFalse = 0;  // the constant 0
  static constexpr NodeId kTrue = 1;   // the constant 1

 private:
  struct Facts {
    Interval range;
    NodeId unknowns_end = 0;  // one past the last opaque or iteration node below
    uint32_t depth = 0;
    bool may_be_poison = false;
  };
  struct NodeHash {
    size_t operator()(const Node& node) const;
  };

  NodeId fresh(Op op, IntType type);
  NodeId intern(const Node& node, Interval range);
  NodeId condition(Op op, NodeId a, NodeId b) {
    return intern({.op = op, .type = kBoolean, .operands = {a, b, kNoNode}}, {0, 1});
  }
  NodeId connect(Op op, NodeId a, NodeId b);
  std::optional<NodeId> operand_that_decides(Op op, NodeId a, NodeId b);

  StepBudget& budget_;
  std::vector<Node> nodes_;
  std::vector<Facts> facts_;
  std::unordered_map<Node, NodeId, NodeHash> numbers_;
};

/// Replaces some opaque or iteration nodes, all numbered `first` or later, wherever they are used.
class Substitution {
 public:
  Substitution(Graph& graph, NodeId first) : graph_(graph), first_(first) {}

  Substitution& define(NodeId unknown, NodeId value);
  NodeId operator()(NodeId node);

 private:
  Graph& graph_;
  NodeId first_;
  std::unordered_map<NodeId, NodeId> replaced_;
};

}  // namespace clvet::compiler
