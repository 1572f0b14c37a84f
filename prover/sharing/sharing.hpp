// Settles for each object that work-items share whether they race for it, and whether they read it unwritten.
#pragma once

#include <optional>
#include <vector>

#include "prover/judge/guard_stack.hpp"
#include "prover/prover.hpp"
#include "prover/sharing/pair_graph.hpp"
#include "prover/sharing/shared_object.hpp"

namespace clvet::proof {

/// It borrows the judge's working memory once the bounds are settled, and refills the budget for itself.
class SharingJudge {
 public:
  SharingJudge(const Plan& plan, const Prover::Options& options, GuardStack& guards, Concrete& concrete,
               StepBudget& budget);

  /// The proofs get what the verdict has left of `steps`. The search for races has a budget of its own.
  void examine(const Inputs& inputs, int64_t steps, Verdict& verdict);

 private:
  /// This lasts for one launch. Most launches never need its graph.
  struct Session {
    const Inputs& inputs;
    Verdict& verdict;
    int64_t steps_left = 0;
    std::optional<PairGraph> graph;
  };

  void prove(Session& session);
  void find_races(Session& session);
  bool may_reach_unknown_memory(const Inputs& inputs);
  void distrust_copies(Verdict& verdict) const;
  PairGraph& graph_of(Session& session);
  /// Gives false if the work runs out of steps.
  template <class Work>
  bool attempt(Session& session, int64_t steps, Work work);
  template <class Work>
  bool attempt_proof(Session& session, uint8_t& failures, Work work);

  struct Failures {
    uint8_t of_races = 0;
    uint8_t of_reads = 0;
  };

  const Plan& plan_;
  const Prover::Options options_;
  GuardStack& guards_;
  Concrete& concrete_;
  StepBudget& budget_;
  std::vector<SharedObject> objects_;
  std::vector<const SharedObject*> suspects_;  // Only these can have a race with a witness.
  std::vector<Failures> failures_;             // For each object, this counts the costly proofs in a row that failed.
  int64_t credit_ = 1'000'000;                 // The search for races may spend this many steps.
};

}  // namespace clvet::proof
