// Finds the tests such as `i < n` that a kernel stops its spare work-items with, and whether a range gets that far.
#pragma once

#include <optional>
#include <vector>

#include "prover/search/concrete.hpp"
#include "prover/search/plan.hpp"
#include "prover/verdict.hpp"

namespace clvet::proof {

class RangeChecker {
 public:
  explicit RangeChecker(const Plan& plan);

  /// Adds the verdict's `range_guards`, with the help of its footprints.
  void examine(const Inputs& inputs, Concrete& concrete, Verdict& verdict) const;

 private:
  /// Holds the tests of one dimension's ids against one count.
  struct Guard {
    uint32_t dimension = 0;
    NodeId count = kNoNode;
    bool is_inclusive = false;                   // The test is `i <= n`.
    std::vector<NodeId> indices;                 // Each is compared with the count.
    std::vector<const SummaryAccess*> accesses;  // These happen only below the count.
    std::vector<const SummaryAccess*> judged;    // One of these shows what is left undone.
    bool is_loop_bound = false;
  };

  void add_tests(NodeId condition, bool holds, const SummaryAccess& access, int& steps);
  bool limits_all_writes(const Guard& guard) const;
  std::optional<RangeGuard::Shortfall> find_shortfall(const Guard& guard, Wide needed, const Inputs& inputs,
                                                      Concrete& concrete, const Verdict& verdict) const;
  bool is_covered_anyway(const SummaryAccess& access, Wide due, const Inputs& inputs, const Verdict& verdict) const;

  const Plan& plan_;
  std::vector<Guard> guards_;
};

}  // namespace clvet::proof
