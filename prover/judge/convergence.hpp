// Decides whether the work-items of each group reach the same barriers.
#pragma once

#include <optional>

#include "prover/search/search.hpp"
#include "prover/verdict.hpp"

namespace clvet::proof {

struct Convergence {
  bool is_proven = true;
  std::optional<Divergence> witness;
};

/// The search has begun with the same inputs.
Convergence check_convergence(const Plan& plan, const Inputs& inputs, Search& search);

}  // namespace clvet::proof
