#include "compiler/algebra/divergence.hpp"

#include <unordered_set>

namespace clvet::compiler {
namespace {

/// Rewrites nodes to what they are for the first work-item of the group.
class LeaderView {
 public:
  LeaderView(Graph& graph, std::span<const NodeId> uniform) : graph_(graph) {
    for (const NodeId node : uniform) share_data_of(node);
  }

  NodeId operator()(NodeId node) {
    if (node == kNoNode) return node;
    graph_.spend(4);
    if (const auto found = rewritten_.find(node); found != rewritten_.end()) return found->second;
    const NodeId result = rewrite(node);
    rewritten_.emplace(node, result);
    return result;
  }

 private:
  // The condition of a select may merely tell two paths apart, so it need not be uniform itself.
  void share_data_of(NodeId node) {
    if (node == kNoNode || !shared_.insert(node).second) return;
    graph_.spend(4);
    const Node& n = graph_[node];
    for (const NodeId operand : std::span(n.operands).subspan(n.op == Op::select ? 1 : 0)) share_data_of(operand);
  }

  NodeId rewrite(NodeId node) {
    Node changed = graph_[node];
    if (changed.op == Op::local_id) return Graph::kFalse;
    if (changed.op == Op::global_id) {
      const NodeId first = graph_.binary(Op::subtract, node, graph_.leaf(Op::local_id, changed.type, changed.index));
      // The maximum changes nothing, but it bounds the id while the size of the groups is open.
      return graph_.binary(Op::maximum, first, graph_.leaf(Op::global_offset, changed.type, changed.index));
    }
    if (changed.op == Op::opaque && !shared_.contains(node)) {
      return overflow_poisons(changed) ? graph_.poison(changed.type) : graph_.opaque(changed.type);
    }
    for (NodeId& operand : changed.operands) operand = (*this)(operand);
    return changed == graph_[node] ? node : graph_.rebuild(changed);
  }

  Graph& graph_;
  std::unordered_set<NodeId> shared_;
  std::unordered_map<NodeId, NodeId> rewritten_;
};

}  // namespace

std::vector<SummaryBarrier> find_divergence(Graph& graph, std::span<const GuardedCall> calls,
                                            std::span<const NodeId> uniform) {
  std::vector<SummaryBarrier> barriers;
  if (calls.empty()) return barriers;
  LeaderView for_leader(graph, uniform);
  std::unordered_set<NodeId> seen;
  for (const auto& [call, guard] : calls) {
    const NodeId leaders_guard = for_leader(guard);
    if (leaders_guard == guard || !seen.insert(guard).second) continue;
    barriers.push_back({.call = call,
                        .only_item = graph.both(guard, graph.invert(leaders_guard)),
                        .only_leader = graph.both(leaders_guard, graph.invert(guard))});
  }
  return barriers;
}

}  // namespace clvet::compiler
