#include "prover/sharing/digits.hpp"

#include <algorithm>

namespace clvet::proof {

void Digits::add(NodeId& variable, uint64_t probed, uint64_t last, const Address& address) {
  if (last == 0) return;
  const std::optional<Wide> at_probe = address(probed);
  const auto distance_to = [&](uint64_t value) -> Wide {
    const std::optional<Wide> there = address(value);
    return at_probe && there ? *there - *at_probe : 0;
  };
  const Wide stride = probed == 0 ? distance_to(1) : -distance_to(probed - 1);
  if (stride < 0) {
    digits_.push_back({.variable = &variable, .stride = -stride, .unit = -1, .start = last});
    probe_above_lowest_ -= stride * (last - probed);
  } else if (stride > 0) {
    digits_.push_back({.variable = &variable, .stride = stride});
    probe_above_lowest_ += stride * probed;
  }
  if (probed != 0 || stride < 0) return;

  // An id that is split into a row and a column changes its stride at some power of two, where another digit begins.
  Wide previous = stride;
  for (uint64_t unit = 2; unit <= last; unit *= 2) {
    const Wide distance = distance_to(unit);
    if (distance > 0 && distance != 2 * previous) digits_.push_back({&variable, distance, unit});
    previous = distance;
  }
}

NodeId Digits::solve(NodeId distance_from_probe) {
  if (digits_.empty()) return PairGraph::kTrue;
  const auto is_natural = [&](NodeId node) { return graph_.invert(graph_.less(node, graph_.constant(0))); };
  NodeId rest = graph_.plus(distance_from_probe, probe_above_lowest_);
  NodeId is_solved = is_natural(rest);
  for (const Digit& digit : digits_) *digit.variable = graph_.constant(digit.start);
  std::ranges::stable_sort(digits_, std::greater(), &Digit::stride);
  for (const Digit& digit : digits_) {
    const NodeId stride = graph_.constant(digit.stride);
    const NodeId steps = graph_.apply(Op::divide, rest, stride);
    rest = graph_.apply(Op::remainder, rest, stride);
    NodeId& variable = *digit.variable;
    variable = graph_.apply(Op::add, variable, graph_.apply(Op::multiply, steps, graph_.constant(digit.unit)));
    if (digit.unit < 0) is_solved = graph_.both(is_solved, is_natural(variable));
  }
  return is_solved;
}

}  // namespace clvet::proof
