#include "prover/lint/sums.hpp"

#include <algorithm>
#include <utility>

#include "prover/linear/linear.hpp"

namespace clvet::proof {
namespace {

constexpr Wide kLargestFactor = Wide{1} << 40;
constexpr size_t kMostSummands = 16;

class SumBuilder {
 public:
  SumBuilder(const Plan& plan, Concrete& concrete, StepBudget& budget)
      : plan_(plan), concrete_(concrete), budget_(budget) {}

  Sum build(NodeId root) {
    add(root, 1, kLong);
    std::erase_if(sum_.varying, [](const Summand& term) { return term.factor == 0; });
    return std::move(sum_);
  }

 private:
  // An unsigned operation subtracts by adding a large number, so a number is read as signed in the type of its user.
  Wide fixed_value(NodeId node, IntType user) {
    const std::optional<Wide> value = concrete_.value(node);
    sum_.is_known &= value.has_value();
    return user.bits < 32 ? value.value_or(0) : wrap(value.value_or(0), {user.bits, true});
  }

  void add(NodeId id, Wide factor, IntType user) {
    budget_.spend(4);
    sum_.is_known &= magnitude(factor) <= kLargestFactor && sum_.varying.size() <= kMostSummands;
    if (!sum_.is_known) return;
    const Node& node = plan_.nodes[id];
    const auto [left, right, unused] = node.operands;
    const bool is_wide = node.type.bits == 0 || node.type.bits >= 24;
    if (node.op == Op::convert && is_wide) return add(left, factor, node.type);
    if ((node.op == Op::add || node.op == Op::subtract) && is_wide) {
      add(left, factor, node.type);
      return add(right, node.op == Op::add ? factor : -factor, node.type);
    }
    if (node.op == Op::constant) {
      sum_.constant += factor * fixed_value(id, user);
    } else if (is_fixed(id)) {
      sum_.arguments.push_back(factor * fixed_value(id, user));
    } else if (node.op == Op::multiply && is_wide && (is_fixed(left) || is_fixed(right))) {
      const Wide scale = fixed_value(is_fixed(left) ? left : right, node.type);
      const bool outer = std::exchange(is_scaled_, is_scaled_ || is_argument(is_fixed(left) ? left : right));
      add(is_fixed(left) ? right : left, factor * scale, node.type);
      is_scaled_ = outer;
    } else if (node.op == Op::shift_left && is_wide && is_fixed(right)) {
      add(left, compute(Op::shift_left, factor, fixed_value(right, node.type)).value_or(0), node.type);
    } else {
      auto known = std::ranges::find(sum_.varying, id, &Summand::node);
      if (known == sum_.varying.end()) known = sum_.varying.insert(known, {id, 0, is_scaled_});
      known->factor += factor;
    }
  }

  bool is_argument(NodeId id) const {
    const Node& node = plan_.nodes[id];
    return node.op == Op::convert ? is_argument(node.operands[0]) : node.op == Op::argument;
  }

  bool is_fixed(NodeId node) const { return plan_.sources[node].is_fixed(); }

  const Plan& plan_;
  Concrete& concrete_;
  StepBudget& budget_;
  Sum sum_;
  bool is_scaled_ = false;  // An argument is a factor of the term that is being added.
};

}  // namespace

Sum sum_of(NodeId root, const Plan& plan, Concrete& concrete, StepBudget& budget) {
  return SumBuilder(plan, concrete, budget).build(root);
}

}  // namespace clvet::proof
