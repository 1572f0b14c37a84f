// Looks in a launch for likely mistakes that stay inside their objects. Nothing here bears on what is proven.
#pragma once

#include <optional>
#include <vector>

#include "prover/judge/guard_stack.hpp"
#include "prover/lint/range_guards.hpp"
#include "prover/lint/rows.hpp"
#include "prover/search/search.hpp"
#include "prover/verdict.hpp"

namespace clvet::proof {

/// It borrows the judge's working memory once the verdict is reached, and refills the budget for itself.
class Linter {
 public:
  Linter(const Plan& plan, GuardStack& guards, Search& search, StepBudget& budget);

  void examine(const Inputs& inputs, Verdict& verdict);

 private:
  void find_overruns(const Inputs& inputs, Verdict& verdict);
  std::optional<InnerOverrun> find_inner_overrun(const SummaryAccess& access);

  const Plan& plan_;
  GuardStack& guards_;
  Search& search_;
  StepBudget& budget_;
  RowChecker rows_;
  RangeChecker ranges_;
  std::vector<const SummaryAccess*> candidates_;  // Only these can have a part that overruns.
  int64_t credit_ = 2'000'000;                    // in steps
};

}  // namespace clvet::proof
