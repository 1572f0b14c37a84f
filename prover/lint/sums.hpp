// Takes an address apart into the terms that the source adds up, with the launch's numbers as their factors.
#pragma once

#include <vector>

#include "prover/search/concrete.hpp"
#include "prover/search/plan.hpp"

namespace clvet::proof {

struct Summand {
  NodeId node = kNoNode;
  Wide factor = 0;
  bool is_scaled_by_argument = false;
};

/// The arithmetic is taken not to wrap, so a finding that rests on this must be confirmed for its work-item.
struct Sum {
  std::vector<Summand> varying;  // Each node comes once.
  std::vector<Wide> arguments;   // These are the values of the terms that are fixed for a launch, but no constants.
  Wide constant = 0;
  bool is_known = true;
};

Sum sum_of(NodeId root, const Plan& plan, Concrete& concrete, StepBudget& budget);

}  // namespace clvet::proof
