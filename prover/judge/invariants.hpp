// Finds the invariants of a summary that hold for one launch.
#pragma once

#include <vector>

#include "prover/search/search.hpp"

namespace clvet::proof {

/// This is a proof by induction: all invariants are assumed, and those that can break are dropped until none can.
class InvariantChecker {
 public:
  InvariantChecker(const Plan& plan, Search& search);

  /// Has an entry for each invariant, for Inputs::invariants.
  std::span<const uint8_t> results() const { return holds_; }
  /// The inputs of the search must refer to `results`.
  void check();

 private:
  bool can_break(size_t invariant);

  const Plan& plan_;
  Search& search_;
  std::vector<uint8_t> holds_;
  std::vector<uint8_t> failures_;  // This counts the launches in a row for which each was dropped.
};

}  // namespace clvet::proof
