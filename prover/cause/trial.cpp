#include "prover/cause/trial.hpp"

#include <algorithm>
#include "prover/prover.hpp"
#include "prover/search/search.hpp"

namespace clvet::proof {
namespace {

constexpr int kCasesForAValidAccess = 256;

NodeId append(Trial& trial, const Node& node) {
  trial.kernel.summary.nodes.push_back(node);
  return static_cast<NodeId>(trial.kernel.summary.nodes.size() - 1);
}

NodeId add_lies_within(Trial& trial, NodeId first, NodeId end, Wide low, Wide high) {
  const NodeId too_low = trial.add(Op::less, first, trial.add_constant(low));
  const NodeId too_high = trial.add(Op::less, trial.add_constant(high), end);
  return trial.add(Op::both, trial.add(Op::invert, too_low), trial.add(Op::invert, too_high));
}

/// Adds the guard, and the condition that the access lies inside its object.
NodeId add_is_valid(Trial& trial, const SummaryAccess& access, NodeId condition) {
  condition = trial.add(Op::both, access.guard, condition);
  if (access.target == SummaryAccess::Target::unknown) return condition;
  for (size_t axis = 0; axis < 3 && access.coordinates[axis] != kNoNode; ++axis) {
    const Wide last = Wide{trial.arguments[access.object].image_extent[axis]} - 1;
    condition = trial.add(Op::both, condition,
                          add_lies_within(trial, access.coordinates[axis], access.coordinates[axis], 0, last));
  }
  if (access.offset == kNoNode) return condition;
  const ObjectRef object = object_reached_by(access);
  const Wide first = object.kind == ObjectRef::Kind::parameter ? trial.arguments[object.index].first() : 0;
  return trial.add(Op::both, condition,
                   add_lies_within(trial, access.offset, access.end, first, trial.size_of(object)));
}

}  // namespace

Verdict Trial::judge() const { return *Prover(program, kernel).prove(range, arguments); }

NodeId Trial::add(Op op, NodeId a, NodeId b) {
  return append(*this, {.op = op, .type = op >= Op::less ? kBoolean : kUnbounded, .operands = {a, b, kNoNode}});
}

NodeId Trial::add_constant(Wide value) {
  return append(*this,
                {.op = Op::constant, .type = value < 0 ? kLong : kUnsignedLong, .value = static_cast<uint64_t>(value)});
}

NodeId Trial::add_global_id(uint32_t dimension) {
  const std::vector<Node>& nodes = kernel.summary.nodes;
  const auto known = std::ranges::find_if(
      nodes, [&](const Node& node) { return node.op == Op::global_id && node.index == dimension; });
  if (known != nodes.end()) return static_cast<NodeId>(known - nodes.begin());
  return append(*this, {.op = Op::global_id, .type = kUnsignedLong, .index = dimension});
}

bool Trial::may_have_valid_access(const std::function<NodeId(Trial&, const SummaryAccess&)>& restriction) const {
  Trial extended = *this;
  std::vector<NodeId> goals;
  for (const SummaryAccess& access : kernel.summary.accesses) {
    const NodeId condition = restriction(extended, access);
    if (condition != kNoNode) goals.push_back(add_is_valid(extended, access, condition));
  }
  const int64_t steps = Prover::Options().steps;
  const Plan plan(*program, extended.kernel, steps);
  if (!plan.is_usable) return true;
  const std::vector<uint8_t> invariants(kernel.summary.invariants.size());
  const Inputs inputs{range, arguments, invariants};
  StepBudget budget(steps);
  try {
    Search search(plan, budget);
    search.begin(inputs);
    return std::ranges::any_of(goals, [&](NodeId goal) {
      return search.run({Goal::Kind::reachable, goal}, kCasesForAValidAccess) != Outcome::impossible;
    });
  } catch (const StepBudget::Exhausted&) {
    return true;
  }
}

uint64_t Trial::size_of(ObjectRef object) const {
  return object.kind == ObjectRef::Kind::variable ? program->variables[object.index].size
                                                  : arguments[object.index].size;
}

Evaluation::Evaluation(const Trial& trial)
    : trial_(trial),
      invariants_(trial.kernel.summary.invariants.size(), 1),
      inputs_{trial.range, trial.arguments, invariants_},
      budget_(Prover::Options().steps),
      concrete_(trial.kernel.summary.nodes, budget_) {}

std::optional<Wide> Evaluation::value(NodeId node, const Point& point) {
  try {
    concrete_.begin(inputs_);
    concrete_.move_to(point);
    return concrete_.value(node);
  } catch (const StepBudget::Exhausted&) {
    return std::nullopt;
  }
}

Point Evaluation::point_of(const std::array<uint64_t, 3>& global_id) const {
  Point point{.knows_all_rounds = false};
  for (size_t axis = 0; axis < 3; ++axis) point.position[axis] = global_id[axis] - trial_.range.offset[axis];
  return point;
}

std::vector<NodeId> Evaluation::nodes_below(NodeId root) const {
  if (root == kNoNode) return {};
  std::vector<bool> is_needed(root + 1);
  is_needed[root] = true;
  std::vector<NodeId> nodes;
  for (NodeId node = root + 1; node-- > 0;) {
    if (!is_needed[node]) continue;
    nodes.push_back(node);
    for (const NodeId operand : trial_.kernel.summary.nodes[node].operands) {
      if (operand != kNoNode) is_needed[operand] = true;
    }
  }
  std::ranges::reverse(nodes);
  return nodes;
}

}  // namespace clvet::proof
