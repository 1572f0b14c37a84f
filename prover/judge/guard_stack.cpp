#include "prover/judge/guard_stack.hpp"

namespace clvet::proof {
namespace {

// Constraints that earlier accesses leave behind slow every later bound down.
constexpr size_t kCrowdedConstraints = 48;

}  // namespace

void GuardStack::begin(const Inputs& inputs) {
  context_.begin(inputs, plan_.grouped);
  start_ = context_.mark();
  levels_.clear();
}

// A guard is a chain of `both` nodes, whose first operands are the guards that enclose it.
bool GuardStack::enter(NodeId guard) {
  const Region::Mark size = context_.region().mark();
  if (size.constraints > kCrowdedConstraints || size.atoms > Region::kMaxAtoms / 2) {
    context_.undo(start_);
    levels_.clear();
  }

  missing_.clear();
  size_t shared = levels_.size();
  for (NodeId link = guard;; link = plan_.nodes[link].operands[0]) {
    context_.budget().spend(1);
    while (shared > 0 && levels_[shared - 1].guard > link) --shared;
    if (shared > 0 && levels_[shared - 1].guard == link) break;
    missing_.push_back(link);
    if (plan_.nodes[link].op != Op::both) {
      shared = 0;
      break;
    }
  }
  if (shared < levels_.size()) context_.undo(levels_[shared].before);
  levels_.resize(shared);

  for (; !missing_.empty() && !context_.region().empty(); missing_.pop_back()) {
    levels_.push_back({missing_.back(), context_.mark()});
    context_.assume(missing_.back());
  }
  return !context_.region().empty();
}

}  // namespace clvet::proof
