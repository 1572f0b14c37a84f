#include "compiler/algebra/graph.hpp"

#include <string_view>

namespace clvet::compiler {
namespace {

// The layer evaluates nodes by recursion on the application's stack. Anything deeper becomes opaque.
constexpr uint32_t kMaxDepth = 120;

// A step takes about 10 ns.
constexpr uint64_t kStepsPerLookUp = 4;
constexpr uint64_t kStepsPerNewNode = 40;

constexpr Interval kAnything{-kWideLimit * 2, kWideLimit * 2};

bool is_commutative(Op op) { return op == Op::add || op == Op::multiply || (op >= Op::bit_and && op <= Op::maximum); }

/// Bounds the result of an operation before it is fitted.
Interval range_of_result(Op op, Interval a, Interval b) {
  const bool natural = a.low >= 0 && b.low >= 0;
  if (op == Op::bit_and && (a.low >= 0 || b.low >= 0))
    return {0, natural ? std::min(a.high, b.high) : a.low >= 0 ? a.high : b.high};
  if (op == Op::remainder && natural && b.low > 0) return {0, std::min(a.high, b.high - 1)};
  const bool monotone =
      op <= Op::multiply || op == Op::shift_right || op >= Op::minimum || (op == Op::divide && b.low > 0);
  if (!monotone) return kAnything;
  const auto [low, high] = std::minmax({*compute(op, a.low, b.low), *compute(op, a.low, b.high),
                                        *compute(op, a.high, b.low), *compute(op, a.high, b.high)});
  return {low, high};
}

}  // namespace

size_t Graph::NodeHash::operator()(const Node& node) const {
  const std::array<uint64_t, 3> words{
      uint64_t{node.operands[0]} << 32 | node.operands[1],
      uint64_t{node.operands[2]} << 32 | node.index << 8 | static_cast<uint8_t>(node.op), node.value};
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(words.data()), sizeof words});
}

Graph::Graph(StepBudget& budget) : budget_(budget) {
  constant(0);
  constant(1);
}

std::optional<Wide> Graph::known(NodeId node) const {
  return nodes_[node].op == Op::constant ? std::optional(constant_of(nodes_[node])) : std::nullopt;
}

NodeId Graph::fresh(Op op, IntType type) {
  spend(kStepsPerNewNode / 2);
  nodes_.push_back({.op = op, .type = type});
  facts_.push_back({range_of(type), size(), 0});
  return size() - 1;
}

NodeId Graph::poison(IntType type) {
  const NodeId node = opaque(type);
  nodes_[node].overflow = Overflow::poisons;
  facts_[node].may_be_poison = true;
  return node;
}

NodeId Graph::intern(const Node& node, Interval range) {
  spend(kStepsPerLookUp);
  if (const auto found = numbers_.find(node); found != numbers_.end()) return found->second;
  spend(kStepsPerNewNode);
  const bool always_fits = exact_range(node).contains(range);
  Facts facts{.range = always_fits ? range : possible_range(node),
              .may_be_poison = !always_fits && overflow_poisons(node)};
  for (const NodeId operand : node.operands) {
    if (operand == kNoNode) continue;
    facts.unknowns_end = std::max(facts.unknowns_end, facts_[operand].unknowns_end);
    facts.depth = std::max(facts.depth, facts_[operand].depth + 1);
    facts.may_be_poison |= node.op < Op::less && facts_[operand].may_be_poison;
  }
  if (facts.depth > kMaxDepth) {
    const IntType type = wraps_around(node) ? node.type : kUnbounded;
    return facts.may_be_poison ? poison(type) : opaque(type);
  }
  numbers_.emplace(node, size());
  nodes_.push_back(node);
  facts_.push_back(facts);
  return size() - 1;
}

NodeId Graph::constant(Wide value) {
  const IntType type = value < 0 ? kLong : kUnsignedLong;
  if (range_of(type).contains(value)) {
    return intern({.op = Op::constant, .type = type, .value = static_cast<uint64_t>(value)}, {value, value});
  }
  if (!range_of(kUnbounded).contains(value)) return opaque(kUnbounded);
  const NodeId half = constant(value / 2);
  return intern({.op = Op::add, .operands = {half, constant(value - value / 2), kNoNode}}, {value, value});
}

NodeId Graph::leaf(Op op, IntType type, uint32_t index, uint64_t value) {
  return intern({.op = op, .type = type, .index = index, .value = value}, range_of(type));
}

NodeId Graph::convert(NodeId a, IntType type, Overflow overflow) {
  const Node node{.op = Op::convert, .type = type, .overflow = overflow, .operands = {a, kNoNode, kNoNode}};
  if (exact_range(node).contains(range(a))) return a;
  if (overflow == Overflow::wraps && type.bits != 0) {
    if (const std::optional<Wide> value = known(a)) return constant(wrap(*value, type));
    const Node inner = nodes_[a];
    if (inner.op == Op::convert && inner.overflow == Overflow::wraps && inner.type.bits >= type.bits) {
      return convert(inner.operands[0], type);
    }
  }
  return intern(node, range(a));
}

std::optional<NodeId> Graph::operand_that_decides(Op op, NodeId a, NodeId b) {
  switch (op) {
    case Op::subtract:
    case Op::bit_xor:
      if (a == b) return kFalse;
      [[fallthrough]];
    case Op::add:
    case Op::bit_or:
    case Op::shift_left:
    case Op::shift_right:
      if (b == kFalse) return a;
      break;
    case Op::multiply:
      if (b == kFalse) return b;
      [[fallthrough]];
    case Op::divide:
      if (b == kTrue) return a;
      break;
    case Op::bit_and:
      if (const auto mask = known(b); mask && (*mask & (*mask + 1)) == 0 && Interval{0, *mask}.contains(range(a)))
        return a;
      break;
    case Op::minimum:
    case Op::maximum:
      if (a == b || range(a).high <= range(b).low) return op == Op::minimum ? a : b;
      if (range(b).high <= range(a).low) return op == Op::minimum ? b : a;
      break;
    default:
      break;
  }
  return std::nullopt;
}

NodeId Graph::binary(Op op, NodeId a, NodeId b, IntType type, Overflow overflow) {
  if (is_commutative(op) && known(a) && !known(b)) std::swap(a, b);
  const Node node{.op = op, .type = type, .overflow = overflow, .operands = {a, b, kNoNode}};
  if (known(a) && known(b)) {
    const std::optional<Wide> result = compute(op, *known(a), *known(b));
    if (result && exact_range(node).contains(*result)) return constant(*result);
    if (result && overflow == Overflow::wraps && type.bits != 0) return constant(wrap(*result, type));
  }
  if (const std::optional<NodeId> operand = operand_that_decides(op, a, b)) return convert(*operand, type, overflow);
  const Interval truth_values{0, 1};
  if ((op == Op::bit_and || op == Op::bit_or) && truth_values.contains(range(a).hull(range(b)))) {
    return connect(op == Op::bit_and ? Op::both : Op::either, nonzero(a), nonzero(b));
  }
  return intern(node, range_of_result(op, range(a), range(b)));
}

NodeId Graph::select(NodeId condition, NodeId if_true, NodeId if_false) {
  if (condition == kTrue || if_true == if_false) return if_true;
  if (condition == kFalse) return if_false;
  if (nodes_[condition].op == Op::invert) return select(nodes_[condition].operands[0], if_false, if_true);
  const Interval values = range(if_true).hull(range(if_false));
  if (values == Interval{0, 1}) {
    const NodeId first = nonzero(if_true);
    const NodeId second = nonzero(if_false);
    if (first == kTrue) return either(condition, second);
    if (second == kTrue) return either(invert(condition), first);
    return either(both(condition, first), both(invert(condition), second));
  }
  return intern({.op = Op::select, .operands = {condition, if_true, if_false}}, values);
}

NodeId Graph::less(NodeId a, NodeId b) {
  if (a == b || range(a).low >= range(b).high) return kFalse;
  if (range(a).high < range(b).low) return kTrue;
  if (const Node n = nodes_[a]; n.op == Op::select && known(b) && known(n.operands[1]) && known(n.operands[2])) {
    return select(n.operands[0], less(n.operands[1], b), less(n.operands[2], b));
  }
  return condition(Op::less, a, b);
}

NodeId Graph::within(NodeId a, Interval range) {
  const NodeId from_low = at_most(constant(range.low), a);
  return both(from_low, at_most(a, constant(range.high)));
}

NodeId Graph::equal(NodeId a, NodeId b) {
  if (a == b) return kTrue;
  if (range(a).meet(range(b)).empty()) return kFalse;
  if (known(a)) std::swap(a, b);
  const Node n = nodes_[a];
  if (known(b) && n.op >= Op::less) return b == kTrue ? a : invert(a);
  if (known(b) && n.op == Op::select && (known(n.operands[1]) || known(n.operands[2]))) {
    const NodeId first = equal(n.operands[1], b);
    return select(n.operands[0], first, equal(n.operands[2], b));
  }
  return condition(Op::equal, a, b);
}

NodeId Graph::invert(NodeId a) {
  if (a <= kTrue) return kTrue - a;
  return nodes_[a].op == Op::invert ? nodes_[a].operands[0] : condition(Op::invert, a, kNoNode);
}

bool Graph::are_opposite(NodeId a, NodeId b) const {
  const Node& later = nodes_[std::max(a, b)];
  return later.op == Op::invert && later.operands[0] == std::min(a, b);
}

NodeId Graph::connect(Op op, NodeId a, NodeId b) {
  const NodeId decisive = op == Op::either ? kTrue : kFalse;
  if (a == decisive || b == decisive || are_opposite(a, b)) return decisive;
  if (a <= kTrue || a == b) return b;
  if (b <= kTrue) return a;
  return condition(op, a, b);
}

NodeId Graph::reached(NodeId iteration, NodeId goes_on) {
  return iteration == kFalse || goes_on == kTrue ? kTrue : condition(Op::reached, iteration, goes_on);
}

NodeId Graph::rebuild(const Node& node) {
  const auto [a, b, c] = node.operands;
  switch (node.op) {
    case Op::convert:
      return convert(a, node.type, node.overflow);
    case Op::select:
      return select(a, b, c);
    case Op::less:
      return less(a, b);
    case Op::equal:
      return equal(a, b);
    case Op::invert:
      return invert(a);
    case Op::both:
    case Op::either:
      return connect(node.op, a, b);
    case Op::reached:
      return reached(a, b);
    default:
      return binary(node.op, a, b, node.type, node.overflow);
  }
}

Substitution& Substitution::define(NodeId unknown, NodeId value) {
  replaced_[unknown] = value;
  return *this;
}

NodeId Substitution::operator()(NodeId node) {
  graph_.spend(1);
  if (node == kNoNode || !graph_.varies_since(node, first_)) return node;
  graph_.spend(kStepsPerLookUp);
  if (const auto found = replaced_.find(node); found != replaced_.end()) return found->second;
  Node changed = graph_[node];
  for (NodeId& operand : changed.operands) operand = (*this)(operand);
  return replaced_[node] = changed == graph_[node] ? node : graph_.rebuild(changed);
}

}  // namespace clvet::compiler
