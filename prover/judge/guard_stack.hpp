// Moves a context from one access's guard to the next, keeping the conditions that the two have in common.
#pragma once

#include "prover/linear/context.hpp"
#include "prover/search/plan.hpp"

namespace clvet::proof {

class GuardStack {
 public:
  GuardStack(const Plan& plan, StepBudget& budget) : plan_(plan), context_(plan.nodes, budget) {}

  void begin(const Inputs& inputs);
  /// Returns false when no work-item gets there.
  bool enter(NodeId guard);
  Context& context() { return context_; }

 private:
  struct Level {
    NodeId guard;
    Context::Mark before;
  };

  const Plan& plan_;
  Context context_;
  Context::Mark start_{};
  std::vector<Level> levels_;
  std::vector<NodeId> missing_;
};

}  // namespace clvet::proof
