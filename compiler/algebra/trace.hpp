// A trace is what the execution of a kernel on symbols has recorded so far.
#pragma once

#include <functional>
#include <stdexcept>

#include "compiler/algebra/divergence.hpp"
#include "compiler/algebra/loop.hpp"
#include "compiler/algebra/recorder.hpp"

namespace clvet::compiler {

struct Trace {
  static constexpr size_t kMaxAccesses = 50'000;
  static constexpr size_t kMaxRisks = 128;  // A longer list of them is incomplete.

  /// Holds the length of each list.
  struct Mark {
    size_t accesses;
    size_t group_calls;
    size_t invariants;
    size_t boundaries;
    size_t loops;
    size_t fences;
    size_t overflows;
    size_t zero_divisors;
  };

  Mark mark() const;
  void rewind(Mark mark);
  /// Solves the loop, and puts its closed forms into all that its round has recorded since the mark.
  void close_loop(Loop& loop, const State& back_edge, Mark mark);

  std::vector<RecordedAccess> accesses;
  std::vector<GuardedCall> group_calls;
  Invariants invariants;
  std::vector<Boundary> boundaries;
  std::vector<SummaryLoop> loops;
  std::vector<SummaryFence> fences;
  std::vector<NodeId> overflows;  // This and the next become ValueRisks.
  std::vector<NodeId> zero_divisors;

 private:
  void list_loop(Loop& loop, const State& back_edge, Mark mark);
};

/// Says what keeps a kernel from being summarised.
struct CannotSummarise : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Shares out the steps that the kernels of one program may spend.
class ProgramBudget {
 public:
  /// If `summarize` throws CannotSummarise or runs out of steps, the summary holds only the reason.
  void spend_on(AccessSummary& summary, const std::function<void(StepBudget&)>& summarize);

 private:
  int64_t steps_left_ = 400'000'000;  // A step takes about 10 ns.
};

}  // namespace clvet::compiler
