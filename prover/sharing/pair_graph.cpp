#include "prover/sharing/pair_graph.hpp"

#include <algorithm>

namespace clvet::proof {
namespace {

constexpr uint64_t kStepsToFindANode = 6;
constexpr uint64_t kStepsToAddANode = 32;

}  // namespace

LoopNest nest_of(const AccessSummary& summary, uint32_t inner_loop) {
  LoopNest nest;
  for (uint32_t loop = inner_loop; loop != kNoLoop; loop = summary.loops[loop].parent) nest.push_back(loop);
  std::ranges::reverse(nest);
  return nest;
}

size_t common_depth(const LoopNest& a, const LoopNest& b) { return std::ranges::mismatch(a, b).in1 - a.begin(); }

size_t PairGraph::NodeHash::operator()(const Node& node) const {
  constexpr size_t kMultiplier = 0x9e3779b97f4a7c15;
  size_t hash = (node.value * kMultiplier + node.index) * kMultiplier + static_cast<size_t>(node.op);
  for (const NodeId operand : node.operands) hash = hash * kMultiplier + operand;
  return hash;
}

PairGraph::PairGraph(const Plan& plan, const Inputs& inputs, StepBudget& budget)
    : plan_(plan), inputs_(inputs), budget_(budget), search_(table_, budget) {
  constant(0);
  constant(1);
}

NodeId PairGraph::append(const Node& node) {
  budget_.spend(kStepsToAddANode);
  nodes_.push_back(node);
  table_.nodes = nodes_;
  table_.add_sources();
  return static_cast<NodeId>(nodes_.size() - 1);
}

NodeId PairGraph::intern(const Node& node) {
  budget_.spend(kStepsToFindANode);
  if (const auto known = numbers_.find(node); known != numbers_.end()) return known->second;
  const NodeId number = append(node);
  numbers_.emplace(node, number);
  return number;
}

NodeId PairGraph::constant(Wide value) {
  return intern({.op = Op::constant, .type = value < 0 ? kLong : kUnsignedLong, .value = static_cast<uint64_t>(value)});
}

// A search works every node out again for each case, so what the launch fixes is worked out here. Poison is left alone.
NodeId PairGraph::fold(const Node& node) {
  const auto known = [&](NodeId operand) -> std::optional<Wide> {
    if (operand == kNoNode) return 0;
    return nodes_[operand].op == Op::constant ? std::optional(constant_of(nodes_[operand])) : std::nullopt;
  };
  const std::optional<Wide> a = known(node.operands[0]);
  const std::optional<Wide> b = known(node.operands[1]);
  std::optional<Wide> result = a && b ? compute(node.op, *a, *b) : std::nullopt;
  if (result && node.overflow == Overflow::wraps) result = fit(node, *result);
  const Interval constants = range_of(kLong).hull(range_of(kUnsignedLong));
  return result && exact_range(node).meet(constants).contains(*result) ? constant(*result) : intern(node);
}

NodeId PairGraph::apply(Op op, NodeId a, NodeId b) {
  return fold({.op = op, .type = op >= Op::less ? kBoolean : kUnbounded, .operands = {a, b, kNoNode}});
}

NodeId PairGraph::both(NodeId a, NodeId b) {
  if (a == kFalse || b == kFalse) return kFalse;
  if (a == kTrue || a == b) return b;
  return b == kTrue ? a : apply(Op::both, a, b);
}

NodeId PairGraph::all_of(std::initializer_list<NodeId> conditions) {
  NodeId all = kTrue;
  for (const NodeId condition : conditions) all = both(all, condition);
  return all;
}

NodeId PairGraph::differ(const Ids& a, const Ids& b) {
  return invert(all_of({equal(a[0], b[0]), equal(a[1], b[1]), equal(a[2], b[2])}));
}

NodeId PairGraph::variable(Role role, uint32_t side, uint32_t number) {
  const uint32_t kind = static_cast<uint32_t>(role) * 2 + side;
  return intern({.op = Op::iteration, .type = kUnsignedLong, .index = kind, .value = number});
}

// Item::exists is what keeps the variable below the count.
NodeId PairGraph::variable_below(Role role, uint32_t side, uint32_t dimension, uint64_t count) {
  return count == 1 ? constant(0) : variable(role, side, dimension);
}

bool PairGraph::has_groups() const { return inputs_.local_size(0) && inputs_.local_size(1) && inputs_.local_size(2); }

uint64_t PairGraph::group_count(uint32_t dimension) const {
  return (inputs_.range.global[dimension] - 1) / inputs_.local_size(dimension).value_or(1) + 1;
}

PairGraph::Ids PairGraph::any_group(uint32_t side) {
  Ids ids{};
  for (uint32_t dimension = 0; dimension < 3; ++dimension) {
    ids[dimension] = variable_below(Role::group, side, dimension, group_count(dimension));
  }
  return ids;
}

PairGraph::Ids PairGraph::any_local_id(uint32_t side) {
  Ids ids{};
  for (uint32_t dimension = 0; dimension < 3; ++dimension) {
    ids[dimension] = variable_below(Role::local, side, dimension, inputs_.local_size(dimension).value_or(1));
  }
  return ids;
}

PairGraph::Item PairGraph::item_in(const Ids& group, const Ids& local) {
  Item item{.group = group, .local = local, .exists = kTrue};
  for (uint32_t dimension = 0; dimension < 3; ++dimension) {
    const NodeId size = constant(inputs_.local_size(dimension).value_or(1));
    const bool is_first_group = group[dimension] == constant(0);
    if (!is_first_group) item.exists = both(item.exists, less(group[dimension], constant(group_count(dimension))));
    item.position[dimension] = is_first_group
                                   ? local[dimension]
                                   : apply(Op::add, apply(Op::multiply, group[dimension], size), local[dimension]);
    if (local[dimension] != constant(0)) item.exists = both(item.exists, less(local[dimension], size));
  }
  return place(item);
}

PairGraph::Item PairGraph::any_item(uint32_t side) {
  Item item{.exists = kTrue};
  for (uint32_t dimension = 0; dimension < 3; ++dimension) {
    const NodeId position = variable_below(Role::position, side, dimension, inputs_.range.global[dimension]);
    const std::optional<uint64_t> size = inputs_.local_size(dimension);
    item.position[dimension] = position;
    item.group[dimension] = size ? apply(Op::divide, position, constant(*size)) : kNoNode;
    item.local[dimension] = size ? apply(Op::remainder, position, constant(*size)) : kNoNode;
  }
  return place(item);
}

PairGraph::Item PairGraph::place(Item item) {
  for (uint32_t dimension = 0; dimension < 3; ++dimension) {
    const NodeId position = item.position[dimension];
    if (position != constant(0))
      item.exists = both(item.exists, less(position, constant(inputs_.range.global[dimension])));
  }
  const auto [root, is_new] = roots_.try_emplace(item.position, frames_.size());
  item.view = root->second;
  if (is_new) frames_.push_back({item.view, item.view, kNoNode, kNoNode, item.position, item.group, item.local});
  return item;
}

PairGraph::View PairGraph::in_round(View outer, uint32_t loop, NodeId round) {
  budget_.spend(kStepsToFindANode);
  const auto [view, is_new] = inner_.try_emplace({outer, loop, round}, frames_.size());
  const NodeId iteration = plan_.kernel.summary.loops[loop].round;
  if (is_new) frames_.push_back({.root = frames_[outer].root, .outer = outer, .iteration = iteration, .round = round});
  return view->second;
}

// A node that was made before a loop began has one value in all of its rounds. So it is copied for the outermost view
// that it can differ in, and views that share rounds share the data that was loaded in those.
NodeId PairGraph::copy(View view, NodeId node) {
  if (node == kNoNode) return node;
  const Sources& from = plan_.sources[node];
  if (!from.data && !from.rounds) view = from.ids == 0 && from.groups == 0 ? 0 : frames_[view].root;
  while (view != frames_[view].root && node < frames_[view].iteration) view = frames_[view].outer;

  budget_.spend(kStepsToFindANode);
  const uint64_t key = uint64_t{view} << 32 | node;
  if (const auto known = copies_.find(key); known != copies_.end()) return known->second;
  const NodeId copied = copy_anew(view, node);
  copies_.emplace(key, copied);
  return copied;
}

NodeId PairGraph::copy_anew(View view, NodeId node) {
  Node copied = plan_.nodes[node];
  const Frame& frame = frames_[view];
  if (const std::optional<Wide> value = inputs_.value_of(copied)) return constant(*value);
  if (copied.op == Op::iteration) return node == frame.iteration ? frame.round : constant(0);
  if (copied.op == Op::opaque) return append(copied);
  if (copied.op < Op::global_id) return intern(copied);
  if (copied.op < Op::convert) return work_item_function(frames_[frame.root], copied);

  // What a known condition passes over is not copied.
  auto& [first, second, third] = copied.operands;
  first = copy(view, first);
  if (first <= kTrue && copied.op == Op::select) return copy(view, first == kTrue ? second : third);
  if (first <= kTrue && (copied.op == Op::both || copied.op == Op::either)) {
    return (first == kTrue) == (copied.op == Op::either) ? first : copy(view, second);
  }
  second = copy(view, second);
  third = copy(view, third);
  return copied.op == Op::both ? both(first, second) : fold(copied);
}

NodeId PairGraph::work_item_function(const Frame& root, const Node& node) {
  const uint32_t dimension = node.index;
  if (node.op == Op::global_id) return plus(root.position[dimension], inputs_.range.offset[dimension]);
  const std::optional<uint64_t> size = inputs_.local_size(dimension);
  if (!size) return append({.op = Op::opaque, .type = node.type});
  const uint64_t items = inputs_.range.global[dimension];
  if (node.op == Op::local_id) return root.local[dimension];
  if (node.op == Op::group_id) return root.group[dimension];
  if (node.op == Op::group_count) return constant(group_count(dimension));
  if (node.op == Op::enqueued_local_size || items % *size == 0) return constant(*size);
  const NodeId earlier_items = apply(Op::multiply, root.group[dimension], constant(*size));
  return apply(Op::minimum, constant(*size), apply(Op::subtract, constant(items), earlier_items));
}

Outcome PairGraph::search(NodeId condition, NodeId focus, int cases) {
  if (condition == kFalse) return Outcome::impossible;
  search_.take_new_nodes();
  return search_.run({Goal::Kind::reachable, condition, focus}, cases);
}

std::optional<Wide> PairGraph::value(NodeId node) {
  search_.take_new_nodes();
  return search_.witness().value(node);
}

}  // namespace clvet::proof
