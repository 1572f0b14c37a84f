#include "compiler/algebra/recurrence.hpp"

#include <bit>

namespace clvet::compiler {
namespace {

// Shared subexpressions make a tree walk exponential, so each walk has an allowance of nodes.
constexpr int kWalkAllowance = 512;

struct ConditionalStep {
  NodeId condition;
  NodeId step;
};

/// Finds how a loop variable's next value differs from its current one, modulo its width.
class StepFinder {
 public:
  StepFinder(Graph& graph, NodeId current, NodeId round)
      : graph_(graph), current_(current), round_(round), type_{graph[current].type.bits, true} {}

  /// Finds a step that is the same in every round.
  std::optional<NodeId> fixed_step(NodeId node) {
    if (node == current_) return Graph::kFalse;
    const Node n = graph_[node];
    if (!follow(n)) return std::nullopt;
    if (n.op == Op::convert) return fixed_step(n.operands[0]);
    if (n.op == Op::select) {
      if (varies(n.operands[0])) return std::nullopt;
      const std::optional<NodeId> first = fixed_step(n.operands[1]);
      const std::optional<NodeId> second = fixed_step(n.operands[2]);
      return first && second ? std::optional(graph_.select(n.operands[0], *first, *second)) : std::nullopt;
    }
    const auto [inner, amount] = split_sum(n);
    const std::optional<NodeId> step = varies(amount) ? std::nullopt : fixed_step(inner);
    return step ? std::optional(graph_.binary(n.op, *step, amount, type_)) : std::nullopt;
  }

  /// Finds a fixed step that is taken only in the rounds in which a condition holds.
  std::optional<ConditionalStep> conditional_step(NodeId node) {
    if (const std::optional<NodeId> step = fixed_step(node)) return ConditionalStep{Graph::kTrue, *step};
    const Node n = graph_[node];
    if (n.op != Op::select || (n.operands[1] != current_ && n.operands[2] != current_)) return std::nullopt;
    const bool if_true = n.operands[2] == current_;
    const std::optional<ConditionalStep> inner = conditional_step(n.operands[if_true ? 1 : 2]);
    if (!inner) return std::nullopt;
    const NodeId condition = if_true ? n.operands[0] : graph_.invert(n.operands[0]);
    return ConditionalStep{graph_.both(condition, inner->condition), inner->step};
  }

  /// Gives bounds on a step that differs from round to round.
  std::optional<Interval> step_range(NodeId node) {
    if (node == current_) return Interval{0, 0};
    const Node n = graph_[node];
    if (!follow(n)) return std::nullopt;
    if (n.op == Op::convert) return step_range(n.operands[0]);
    if (n.op == Op::select) {
      const std::optional<Interval> first = step_range(n.operands[1]);
      const std::optional<Interval> second = step_range(n.operands[2]);
      return first && second ? std::optional(first->hull(*second)) : std::nullopt;
    }
    const auto [inner, amount] = split_sum(n);
    const Interval by = graph_.range(amount);
    const std::optional<Interval> step = Interval{-65536, 65536}.contains(by) ? step_range(inner) : std::nullopt;
    if (!step) return std::nullopt;
    return n.op == Op::add ? Interval{step->low + by.low, step->high + by.high}
                           : Interval{step->low - by.high, step->high - by.low};
  }

  /// Says what it means for the closed form to overflow. It may wrap only if every operation that was followed does.
  Overflow overflow() const { return overflow_; }

 private:
  bool varies(NodeId node) const { return graph_.varies_since(node, round_); }

  bool follow(const Node& n) {
    graph_.spend(2);
    if (overflow_poisons(n) && n.type == graph_[current_].type) overflow_ = Overflow::poisons;
    return --allowance_ >= 0 && keeps_low_bits(n);
  }

  bool keeps_low_bits(const Node& n) const {
    if (n.op == Op::select) return true;
    return n.op >= Op::convert && n.op <= Op::subtract && wraps_around(n) && n.type.bits >= type_.bits;
  }

  /// Gives the operand that leads to the variable, then the other.
  std::pair<NodeId, NodeId> split_sum(const Node& n) const {
    const auto [a, b, unused] = n.operands;
    const bool swapped = n.op == Op::add && (b == current_ || !varies(a));
    return swapped ? std::pair(b, a) : std::pair(a, b);
  }

  Graph& graph_;
  NodeId current_;
  NodeId round_;
  IntType type_;
  Overflow overflow_ = Overflow::wraps;
  int allowance_ = kWalkAllowance;
};

/// Says whether two rounds bring the variable back to where it was, as with `side = 1 - side`.
bool is_toggle(const Graph& graph, const Recurrence& recurrence, NodeId round) {
  const Node& n = graph[recurrence.next];
  const auto [a, b, unused] = n.operands;
  if ((n.op != Op::subtract && n.op != Op::bit_xor) || n.type != graph[recurrence.current].type) return false;
  if (n.op == Op::bit_xor && a == recurrence.current) return !graph.varies_since(b, round);
  return b == recurrence.current && !graph.varies_since(a, round);
}

/// Solves for a variable that is multiplied or divided by a power of two in each round.
std::optional<NodeId> solve_scaling(Graph& graph, const Recurrence& recurrence, NodeId round) {
  const IntType type = graph[recurrence.current].type;
  Node n = graph[recurrence.next];
  if (n.op == Op::convert && n.type == type) n = graph[n.operands[0]];
  if (n.operands[0] != recurrence.current || n.operands[1] == kNoNode || n.type.bits < type.bits) return std::nullopt;
  if (!wraps_around(n) || n.op == Op::select) return std::nullopt;

  const Wide operand =
      n.op == Op::add && n.operands[1] == recurrence.current ? 2 : graph.known(n.operands[1]).value_or(0);
  const bool doubles = n.op == Op::add && n.operands[1] == recurrence.current;
  const bool shifts = n.op == Op::shift_left || n.op == Op::shift_right;
  if (operand <= 0 || !(shifts || doubles || n.op == Op::multiply || n.op == Op::divide)) return std::nullopt;
  if (!shifts && !std::has_single_bit(static_cast<uint64_t>(operand))) return std::nullopt;

  const Wide bits = shifts ? operand : std::countr_zero(static_cast<uint64_t>(operand));
  const NodeId amount = graph.binary(Op::multiply, round, graph.constant(bits));
  const bool grows = n.op != Op::shift_right && n.op != Op::divide;
  const Overflow overflow = overflow_poisons(n) && n.type == type ? Overflow::poisons : Overflow::wraps;
  const NodeId scaled =
      graph.binary(grows ? Op::shift_left : Op::shift_right, recurrence.start, amount, type, overflow);
  if (n.op != Op::divide) return scaled;
  return graph.select(graph.less(recurrence.start, Graph::kFalse), recurrence.current, scaled);
}

/// Counts the rounds for which one condition holds.
class TripCounter {
 public:
  TripCounter(Graph& graph, NodeId round) : graph_(graph), round_(round), never_(graph.constant(UINT64_MAX)) {}

  TripCount count(NodeId condition, bool holds) {
    const Node n = graph_[condition];
    const NodeId wanted = holds ? condition : graph_.invert(condition);
    if (!graph_.varies_since(condition, round_)) return {graph_.select(wanted, never_, Graph::kFalse), Graph::kTrue};
    if (n.op == Op::invert) return count(n.operands[0], !holds);
    if (--allowance_ < 0) return {never_, Graph::kFalse};
    if (n.op == (holds ? Op::both : Op::either)) {
      const TripCount first = count(n.operands[0], holds);
      const TripCount second = count(n.operands[1], holds);
      return {graph_.binary(Op::minimum, first.limit, second.limit), graph_.both(first.exact, second.exact)};
    }
    if (graph_.varies_since(condition, round_ + 1)) return {never_, Graph::kFalse};
    if (n.op == Op::less || (n.op == Op::equal && !holds)) {
      if (const std::optional<TripCount> counted = count_linear(n, holds)) return *counted;
    }
    return is_scaled(condition) ? count_one_by_one(wanted) : TripCount{never_, Graph::kFalse};
  }

 private:
  /// Describes a value that is `start + slope * round` for as long as that stays within its type.
  struct Line {
    NodeId start;
    NodeId slope;
    IntType type;
  };

  NodeId in_round(NodeId node, Wide round) {
    return Substitution(graph_, round_).define(round_, graph_.constant(round))(node);
  }

  std::optional<NodeId> exact_slope(NodeId node) {
    if (!graph_.varies_since(node, round_)) return Graph::kFalse;
    const Node n = graph_[node];
    if (!wraps_around(n) && n.overflow == Overflow::wraps) return std::nullopt;
    const IntType type = n.type;
    const std::optional<NodeId> slope = slope_of_result(node, {type.bits, true});
    if (slope) lines_.push_back({in_round(node, 0), *slope, type});
    return slope;
  }

  // The result holds modulo the width of `type`.
  std::optional<NodeId> slope_of_operand(NodeId node, IntType type) {
    const Node& n = graph_[node];
    const bool modular = graph_.varies_since(node, round_) && wraps_around(n) && n.type.bits >= type.bits;
    return modular ? slope_of_result(node, type) : exact_slope(node);
  }

  std::optional<NodeId> slope_of_result(NodeId node, IntType type) {
    if (node == round_) return Graph::kTrue;
    const Node n = graph_[node];
    const bool linear = (n.op >= Op::convert && n.op <= Op::multiply) || n.op == Op::shift_left;
    if (--allowance_ < 0 || !linear) return std::nullopt;
    auto [a, b, unused] = n.operands;
    if (n.op == Op::multiply && !graph_.varies_since(a, round_)) std::swap(a, b);
    const std::optional<NodeId> first = slope_of_operand(a, type);
    if (!first) return std::nullopt;
    if (n.op == Op::convert) return graph_.convert(*first, type);
    if (n.op == Op::multiply || n.op == Op::shift_left) {
      return graph_.varies_since(b, round_) ? std::nullopt : std::optional(graph_.binary(n.op, *first, b, type));
    }
    const std::optional<NodeId> second = slope_of_operand(b, type);
    return second ? std::optional(graph_.binary(n.op, *first, *second, type)) : std::nullopt;
  }

  std::optional<TripCount> count_linear(const Node& comparison, bool holds) {
    lines_.clear();
    const bool swapped = comparison.op == Op::less && !holds;
    const NodeId lower = comparison.operands[swapped ? 1 : 0];
    const NodeId upper = comparison.operands[swapped ? 0 : 1];
    const std::optional<NodeId> rise = exact_slope(lower);
    const std::optional<NodeId> retreat = exact_slope(upper);
    if (!rise || !retreat) return std::nullopt;
    const NodeId speed = graph_.binary(Op::subtract, *rise, *retreat);
    const NodeId upper_start = in_round(upper, 0);
    const NodeId separation = graph_.binary(Op::subtract, upper_start, in_round(lower, 0));

    TripCount count =
        comparison.op == Op::equal ? until_equal(separation, speed) : until_passed(separation, speed, swapped);
    for (const Line& line : lines_) {
      const NodeId last = graph_.binary(Op::add, line.start, graph_.binary(Op::multiply, line.slope, count.limit));
      Interval allowed = range_of(line.type);
      if (allowed.contains(graph_.range(line.start))) {
        if (graph_.range(line.slope).low < 0)
          count.exact = graph_.both(count.exact, graph_.at_most(graph_.constant(allowed.low), last));
        if (graph_.range(line.slope).high > 0)
          count.exact = graph_.both(count.exact, graph_.at_most(last, graph_.constant(allowed.high)));
      } else {
        count.exact =
            graph_.both(count.exact, graph_.both(graph_.within(line.start, allowed), graph_.within(last, allowed)));
      }
    }
    return TripCount{graph_.select(count.exact, count.limit, never_), count.exact};
  }

  TripCount until_passed(NodeId separation, NodeId speed, bool inclusive) {
    const NodeId slack = inclusive ? speed : graph_.binary(Op::subtract, speed, Graph::kTrue);
    const NodeId distance = graph_.binary(Op::maximum, graph_.binary(Op::add, separation, slack), Graph::kFalse);
    return {graph_.binary(Op::divide, distance, speed), graph_.less(Graph::kFalse, speed)};
  }

  TripCount until_equal(NodeId separation, NodeId speed) {
    const NodeId trips = graph_.binary(Op::divide, separation, speed);
    const NodeId lands = graph_.equal(graph_.binary(Op::remainder, separation, speed), Graph::kFalse);
    return {trips, graph_.both(graph_.both(graph_.nonzero(speed), lands), graph_.at_most(Graph::kFalse, trips))};
  }

  bool is_scaled(NodeId node) {
    if (node == kNoNode || !graph_.varies_since(node, round_) || --allowance_ < 0) return false;
    const Node& n = graph_[node];
    if ((n.op == Op::shift_left || n.op == Op::shift_right) && graph_.varies_since(n.operands[1], round_)) return true;
    return std::ranges::any_of(n.operands, [&](NodeId operand) { return is_scaled(operand); });
  }

  // Doubling and halving end within the width of an int, so the first failure can be spelled out.
  TripCount count_one_by_one(NodeId condition) {
    constexpr int kRounds = 32;
    NodeId limit = never_;
    for (int round = kRounds; round >= 0; --round) {
      limit = graph_.select(in_round(condition, round), limit, graph_.constant(round));
    }
    return {limit, graph_.less(limit, never_)};
  }

  Graph& graph_;
  NodeId round_;
  NodeId never_;
  std::vector<Line> lines_;
  int allowance_ = kWalkAllowance;
};

}  // namespace

NodeId solve(Graph& graph, const Recurrence& recurrence, NodeId round, RoundCounts& counts) {
  const auto [start, current, next] = recurrence;
  const IntType type = graph[current].type;
  if (next == current) return start;
  if (!graph.varies_since(next, round)) return graph.select(graph.equal(round, Graph::kFalse), start, next);
  if (is_toggle(graph, recurrence, round)) {
    const NodeId is_odd = graph.nonzero(graph.binary(Op::bit_and, round, Graph::kTrue));
    return graph.select(is_odd, Substitution(graph, round).define(current, start)(next), start);
  }
  if (type.bits < 8) return current;
  const auto after_steps = [&](NodeId count, NodeId step, Overflow overflow) {
    const NodeId travelled = graph.binary(Op::multiply, count, step, kLong, type == kLong ? overflow : Overflow::wraps);
    return graph.binary(Op::add, start, travelled, type, overflow);
  };
  if (StepFinder finder(graph, current, round); const std::optional<NodeId> step = finder.fixed_step(next)) {
    const bool checked = graph[next].overflow == Overflow::undefined && graph[next].type == type && type != kLong;
    return after_steps(round, *step, checked ? Overflow::undefined : finder.overflow());
  }
  if (const std::optional<NodeId> scaled = solve_scaling(graph, recurrence, round)) return *scaled;
  if (StepFinder finder(graph, current, round); const auto taken = finder.conditional_step(next)) {
    const auto [count, is_new] = counts.try_emplace(taken->condition);
    if (is_new) count->second = graph.binary(Op::minimum, graph.opaque(kUnsignedLong), round);
    return after_steps(count->second, taken->step, finder.overflow());
  }
  if (StepFinder finder(graph, current, round); const std::optional<Interval> steps = finder.step_range(next)) {
    const NodeId least = graph.binary(Op::multiply, round, graph.constant(steps->low));
    const NodeId most = graph.binary(Op::multiply, round, graph.constant(steps->high));
    return graph.binary(Op::add, start, graph.clamp(graph.opaque(kUnbounded), least, most), type, finder.overflow());
  }
  return current;
}

TripCount count_trips(Graph& graph, NodeId goes_on, NodeId round) {
  return TripCounter(graph, round).count(goes_on, true);
}

}  // namespace clvet::compiler
