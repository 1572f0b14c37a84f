#include "layer/model/vector_clock.hpp"

#include <algorithm>
#include <array>

namespace clvet {

/// The digits of a lane's number, lowest first, are the way from the root to its node.
struct VectorClock::Node {
  static constexpr uint32_t kBranches = 4;

  static uint32_t next_branch(uint32_t way) { return (way - 1) % kBranches; }
  static uint32_t rest_of(uint32_t way) { return (way - 1) / kBranches; }

  Tick tick;
  std::array<std::shared_ptr<const Node>, kBranches> children;
  mutable bool retired = false;
};

namespace {

using ClockNode = VectorClock::Node;
using ClockTree = std::shared_ptr<const ClockNode>;

bool is_live(const ClockTree& tree) { return tree != nullptr && !tree->retired; }

ClockTree insert_tick(const ClockTree& tree, uint32_t way, Tick tick) {
  auto copy = is_live(tree) ? std::make_shared<ClockNode>(*tree) : std::make_shared<ClockNode>();
  if (way == 0) {
    copy->tick = tick;
  } else {
    ClockTree& child = copy->children[ClockNode::next_branch(way)];
    child = insert_tick(child, ClockNode::rest_of(way), tick);
  }
  return copy;
}

ClockTree merge_trees(const ClockTree& first, const ClockTree& second) {
  if (first == second || !is_live(second)) return first;
  if (!is_live(first)) return second;
  ClockNode merged;
  merged.tick = std::ranges::max(first->tick, second->tick, {}, &Tick::sequence);
  for (uint32_t branch = 0; branch < ClockNode::kBranches; ++branch) {
    merged.children[branch] = merge_trees(first->children[branch], second->children[branch]);
  }
  const auto equals = [&](const ClockNode& node) {
    return node.tick == merged.tick && node.children == merged.children;
  };
  if (equals(*first)) return first;
  if (equals(*second)) return second;
  return std::make_shared<ClockNode>(std::move(merged));
}

void retire_tree(const ClockTree& tree, const std::function<void(Tick)>& visit) {
  if (!is_live(tree)) return;
  tree->retired = true;
  visit(tree->tick);
  for (const ClockTree& child : tree->children) retire_tree(child, visit);
}

}  // namespace

bool VectorClock::covers(Tick tick) const {
  const Node* node = root_.get();
  for (uint32_t way = tick.lane; way != 0 && node != nullptr; way = Node::rest_of(way)) {
    node = node->children[Node::next_branch(way)].get();
  }
  return node != nullptr && node->tick.sequence >= tick.sequence;
}

VectorClock VectorClock::with(Tick tick) const {
  VectorClock result = *this;
  if (!covers(tick)) result.root_ = insert_tick(root_, tick.lane, tick);
  return result;
}

VectorClock VectorClock::merged_with(const VectorClock& other) const {
  VectorClock result;
  result.root_ = merge_trees(root_, other.root_);
  return result;
}

void VectorClock::retire(const std::function<void(Tick)>& visit) const { retire_tree(root_, visit); }

}  // namespace clvet
