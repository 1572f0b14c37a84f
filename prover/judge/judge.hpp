// Settles each access of a summary for one launch: safe, bad with a witness, or unknown.
#pragma once

#include <optional>
#include <unordered_map>

#include "prover/judge/footprints.hpp"
#include "prover/judge/guard_stack.hpp"
#include "prover/judge/invariants.hpp"
#include "prover/judge/shifts.hpp"
#include "prover/lint/linter.hpp"
#include "prover/prover.hpp"
#include "prover/search/search.hpp"
#include "prover/sharing/sharing.hpp"
#include "prover/verdict.hpp"

namespace clvet::proof {

/// Keeps its working memory from one launch to the next, so it serves one thread at a time.
class Judge {
 public:
  Judge(const Plan& plan, const Prover::Options& options);

  /// Whatever is not settled within `steps` is left unproven, with footprints that cover all it could touch.
  Verdict judge(const Inputs& inputs, int64_t steps);
  /// Says whether the latest launch would have used more steps.
  bool ran_short() const { return ran_short_; }
  /// Says whether the latest launch had to be split into cases.
  bool needed_case_split() const { return needed_case_split_; }
  uint64_t proofs_made() const { return proofs_made_; }

 private:
  void prove(int64_t steps);
  void judge_launch();
  void judge_steady_accesses();
  void judge_all(std::span<const SummaryAccess* const> accesses);
  bool rules_out(const ValueRisks& risks);
  void give_up();
  void leave_unexamined();

  void judge_access(const SummaryAccess& access);
  void judge_memory(const SummaryAccess& access);
  void judge_image(const SummaryAccess& access);
  void judge_unknown_pointer(const SummaryAccess& access);
  void note_image_use(const SummaryAccess& access, std::optional<uint32_t> sampler);
  void check_bounds(const SummaryAccess& access, Interval extent, Interval offsets);
  void check_alignment(const SummaryAccess& access);
  void check_inner_indices(const SummaryAccess& access);
  void check_flags(const SummaryAccess& access);
  void check_arithmetic(const SummaryAccess& access, NodeId address);

  /// Marks the site unless every goal is impossible. Gives the fault if one is newly found.
  Fault* refute(const SummaryAccess& access, FaultKind kind, std::span<const Goal> goals);
  Fault describe_witness(const SummaryAccess& access, FaultKind kind);
  bool is_unproven(uint32_t site) const;
  void mark_unproven(uint32_t site);

  const Plan& plan_;
  StepBudget budget_;
  GuardStack guards_;
  Search search_;
  InvariantChecker invariants_;
  Footprints footprints_;
  Shifts shifts_;
  Linter linter_;
  SharingJudge sharing_;
  bool proves_deep_checks_;
  std::vector<std::array<uint64_t, 3>> safe_group_sizes_;  // for which the steady accesses are proven
  std::unordered_map<uint32_t, int> failed_searches_;      // by site

  Inputs inputs_;
  size_t examined_ = 0;  // This many of the plan's steady accesses, and then of its varying ones, are settled.
  Verdict verdict_;
  uint64_t proofs_made_ = 0;
  bool ran_short_ = false;
  bool needed_case_split_ = false;
  std::vector<NodeId> overflowing_;
};

}  // namespace clvet::proof
