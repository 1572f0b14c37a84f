// Decides and assumes conditions, and models the operations that choose between two values.
#include "prover/linear/context.hpp"

namespace clvet::proof {
namespace {

constexpr Wide kMostCarriesToSplit = 4;

}  // namespace

Linear Context::difference(NodeId comparison) {
  const Node& n = nodes_[comparison];
  const Linear left = value(n.operands[0]);
  return left - value(n.operands[1]);
}

std::optional<bool> Context::truth_of_comparison(NodeId comparison) {
  const Linear delta = difference(comparison);
  if (!delta.valid()) return std::nullopt;
  Interval bounds = region_.box(delta);
  if (bounds.contains(0) && !bounds.single()) bounds = region_.bounds(delta);
  if (nodes_[comparison].op == Op::less) {
    if (bounds.high < 0 || bounds.low >= 0) return bounds.high < 0;
    suggest(comparison, delta + 1);
    return std::nullopt;
  }
  if (!bounds.contains(0) || bounds.single()) return bounds.contains(0);
  if (const int64_t stride = delta.stride(); stride > 1 && floor_modulo(delta.constant(), stride) != 0) return false;
  suggest(comparison, bounds.low < 0 ? delta + 1 : delta);
  return std::nullopt;
}

std::optional<bool> Context::truth(NodeId condition) {
  const Node& n = nodes_[condition];
  if (n.op < Op::less) {
    const Linear form = value(condition);
    const Interval bounds = region_.box(form);
    if (bounds.single()) return bounds.low != 0;
    suggest(condition, form);
    return std::nullopt;
  }
  if (const Memo& memo = memos_[condition]; memo.epoch == epoch_ && memo.truth != Truth::unexamined) {
    return memo.truth == Truth::open ? std::nullopt : std::optional(memo.truth == Truth::holds);
  }

  std::optional<bool> known;
  if (n.op == Op::less || n.op == Op::equal) {
    known = truth_of_comparison(condition);
  } else if (n.op == Op::invert) {
    if (const std::optional<bool> inner = truth(n.operands[0])) known = !*inner;
  } else if (n.op == Op::reached) {
    if (region_.box(value(n.operands[0])).high == 0) known = true;
  } else {
    const bool decisive = n.op == Op::either;
    const std::optional<bool> first = truth(n.operands[0]);
    const std::optional<bool> second = first == decisive ? first : truth(n.operands[1]);
    if (second == decisive || first) known = second;
  }
  writable_memo(condition).truth = !known ? Truth::open : *known ? Truth::holds : Truth::fails;
  return known;
}

// If the terms that are not multiples of some factor can add up to only one multiple of it, the equation falls into
// two. This shows that equal flattened indices have equal rows and equal columns.
void Context::assume_zero(NodeId comparison, const Linear& form) {
  region_.require_within(form, {0, 0});
  if (!form.valid()) return;
  const Linear sorted = form.by_weight();
  Linear split = Linear::invalid();
  Wide weight = 1;
  for (const Term term : sorted.terms()) {
    if (magnitude(term.factor) == weight || region_.empty()) continue;
    weight = magnitude(term.factor);
    const Linear rows = form.multiples_of(weight);
    const Linear rest = form - rows;
    if (rest.is_constant()) continue;
    const Interval bounds = region_.bounds(rest);
    const Interval carries{ceil_divide(bounds.low, weight), floor_divide(bounds.high, weight)};
    if (carries.empty()) return region_.require(1);
    if (carries.single()) {
      assume_zero(comparison, rest - carries.low * weight);
      return assume_zero(comparison, rows + carries.low * weight);
    }
    if (carries.high - carries.low < kMostCarriesToSplit) split = rest - carries.low * weight;
  }
  suggest(comparison, split);
}

// Numbers that were split into equal rows and equal columns are equal themselves.
void Context::equate_dividends(NodeId comparison, const Linear& form) {
  const auto are_equal = [&](Atom a, Atom b) {
    return region_.bounds(Linear::of(a) - Linear::of(b)) == Interval{0, 0};
  };
  for (const KnownDivision& a : divisions_) {
    if (form.factor_of(a.remainder) <= 0) continue;
    budget_.spend(divisions_.size());
    for (const KnownDivision& b : divisions_) {
      if (b.divisor != a.divisor || form.factor_of(b.remainder) >= 0) continue;
      if (are_equal(a.remainder, b.remainder) && are_equal(a.quotient, b.quotient)) {
        assume_zero(comparison, a.dividend - b.dividend);
      }
    }
  }
}

void Context::assume_comparison(NodeId comparison, bool holds) {
  const Linear delta = difference(comparison);
  if (nodes_[comparison].op == Op::less) {
    region_.require(holds ? delta + 1 : -delta);
  } else if (holds) {
    assume_zero(comparison, delta);
    equate_dividends(comparison, delta);
  } else if (region_.bounds_show_nonpositive(delta)) {
    region_.require(delta + 1);
  } else if (region_.bounds_show_nonpositive(-delta)) {
    region_.require(Linear(1) - delta);
  } else if (region_.box(delta).contains(0)) {
    suggest(comparison, delta);
  }
}

bool Context::assume(NodeId condition, bool holds) {
  budget_.spend(1);
  if (region_.empty()) return false;
  const Node& n = nodes_[condition];
  const Truth assumed = holds ? Truth::holds : Truth::fails;
  if (const Memo& memo = memos_[condition]; memo.epoch == epoch_ && memo.truth > Truth::open) {
    if (memo.truth != assumed) region_.require(1);
    return !region_.empty();
  }

  if (n.op == Op::invert) {
    assume(n.operands[0], !holds);
  } else if (n.op == Op::less || n.op == Op::equal) {
    assume_comparison(condition, holds);
  } else if (n.op == (holds ? Op::both : Op::either)) {
    if (assume(n.operands[0], holds)) assume(n.operands[1], holds);
  } else if (n.op == Op::both || n.op == Op::either) {
    const std::optional<bool> first = truth(n.operands[0]);
    if (first == !holds) {
      assume(n.operands[1], holds);
    } else if (!first && truth(n.operands[1]) == !holds) {
      assume(n.operands[0], holds);
    }
  } else if (n.op == Op::reached) {
    if (!holds) region_.require(Linear(1) - value(n.operands[0]));
  } else {
    region_.require_within(value(condition), {holds, holds});
  }
  writable_memo(condition).truth = assumed;
  return !region_.empty();
}

Interval Context::bounds_if(NodeId condition, bool holds, const Linear& form) {
  if (form.is_constant()) return {form.constant(), form.constant()};
  const Scope scope(*this);
  return assume(condition, holds) ? region_.bounds(form) : Interval{kWideLimit, -kWideLimit};
}

Linear Context::choose(NodeId node) {
  const auto [condition, if_true, if_false] = nodes_[node].operands;
  if (const std::optional<bool> known = truth(condition)) return value(*known ? if_true : if_false);
  const Linear a = value(if_true);
  const Linear b = value(if_false);
  if (a == b) return a;
  if (!a.valid() || !b.valid()) return Linear::invalid();
  const Interval range = bounds_if(condition, true, a).hull(bounds_if(condition, false, b));
  const Linear chosen = atom_for(node, range.meet(range_of(kUnbounded)));
  // Alternatives that lie close together keep their relation to everything else.
  if (const Interval delta = region_.box(a - b); delta.high - delta.low < range.high - range.low && !b.is_constant()) {
    region_.require_within(chosen - b, delta.hull({0, 0}));
  }
  return chosen;
}

// Gives the minimum when `sign` is 1, the maximum when it is -1.
Linear Context::extreme(NodeId node, const Linear& a, const Linear& b, int sign) {
  const Linear delta = (a - b) * sign;
  if (region_.bounds_show_nonpositive(delta)) return a;
  if (region_.bounds_show_nonpositive(-delta)) return b;
  suggest(node, delta);
  const Interval x = region_.bounds(a);
  const Interval y = region_.bounds(b);
  const Interval range = sign > 0 ? Interval{std::min(x.low, y.low), std::min(x.high, y.high)}
                                  : Interval{std::max(x.low, y.low), std::max(x.high, y.high)};
  const Linear chosen = atom_for(node, range);
  region_.require((chosen - a) * sign);
  region_.require((chosen - b) * sign);
  return chosen;
}

}  // namespace clvet::proof
