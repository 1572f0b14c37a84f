#include "compiler/algebra/trace.hpp"

#include <algorithm>
#include <span>

namespace clvet::compiler {

Trace::Mark Trace::mark() const {
  return {.accesses = accesses.size(),
          .group_calls = group_calls.size(),
          .invariants = invariants.size(),
          .boundaries = boundaries.size(),
          .loops = loops.size(),
          .fences = fences.size(),
          .overflows = overflows.size(),
          .zero_divisors = zero_divisors.size()};
}

void Trace::rewind(Mark mark) {
  accesses.resize(mark.accesses);
  group_calls.resize(mark.group_calls);
  invariants.resize(mark.invariants);
  boundaries.resize(mark.boundaries);
  loops.resize(mark.loops);
  fences.resize(mark.fences);
  overflows.resize(mark.overflows);
  zero_divisors.resize(mark.zero_divisors);
}

// The loop becomes the innermost one of all that its round has recorded outside other loops.
void Trace::list_loop(Loop& loop, const State& back_edge, Mark mark) {
  const auto number = static_cast<uint32_t>(loops.size());
  for (SummaryLoop& inner : std::span(loops).subspan(mark.loops)) {
    if (inner.parent == kNoLoop) inner.parent = number;
  }
  for (RecordedAccess& recorded : std::span(accesses).subspan(mark.accesses)) {
    if (recorded.access.inner_loop == kNoLoop) recorded.access.inner_loop = number;
  }
  for (SummaryFence& fence : std::span(fences).subspan(mark.fences)) {
    if (fence.loop != kNoLoop) continue;
    fence.loop = number;
    fence.in_every_round = std::ranges::count(back_edge.path(), fence.guard, &State::Step::guard) != 0;
  }
  const bool has_fence = fences.size() > mark.fences;
  loops.push_back({.round = loop.round(), .begun = has_fence ? loop.round_is_begun() : kNoNode});
}

void Trace::close_loop(Loop& loop, const State& back_edge, Mark mark) {
  const size_t inner_invariants = invariants.size() - mark.invariants;
  loop.solve_for(back_edge, invariants);
  for (auto& violations : std::span(invariants).subspan(mark.invariants, inner_invariants)) {
    for (NodeId& violation : violations) violation = loop.inside(violation);
  }
  for (SummaryLoop& inner : std::span(loops).subspan(mark.loops)) inner.begun = loop.inside(inner.begun);
  if (!loop.runs_once()) list_loop(loop, back_edge, mark);
  for (SummaryFence& fence : std::span(fences).subspan(mark.fences)) fence.guard = loop.inside(fence.guard);
  for (NodeId& risk : std::span(overflows).subspan(mark.overflows)) risk = loop.inside(risk);
  for (NodeId& risk : std::span(zero_divisors).subspan(mark.zero_divisors)) risk = loop.inside(risk);
  for (GuardedCall& call : std::span(group_calls).subspan(mark.group_calls)) call.guard = loop.inside(call.guard);
  for (RecordedAccess& recorded : std::span(accesses).subspan(mark.accesses)) {
    recorded.access.loop = mark.accesses + 1;
    recorded.object = loop.inside(recorded.object);
    SummaryAccess::each_node(recorded.access, [&](NodeId& node) { node = loop.inside(node); });
    for (NamedValue& value : recorded.values) value.node = loop.inside(value.node);
  }
  for (Boundary& boundary : std::span(boundaries).subspan(mark.boundaries)) {
    for (NodeId* node : {&boundary.operands[0], &boundary.operands[1], &boundary.test}) *node = loop.inside(*node);
  }
}

// Each kernel may take a quarter of what the program has left, within bounds.
void ProgramBudget::spend_on(AccessSummary& summary, const std::function<void(StepBudget&)>& summarize) {
  constexpr int64_t kFewestSteps = 500'000;
  constexpr int64_t kMostSteps = 100'000'000;
  const int64_t allowed = std::clamp(steps_left_ / 4, kFewestSteps, kMostSteps);
  StepBudget budget(allowed);
  try {
    summarize(budget);
  } catch (const CannotSummarise& reason) {
    summary = {.failure = reason.what()};
  } catch (const StepBudget::Exhausted&) {
    summary = {.failure = "it is too large once its calls are expanded"};
  }
  steps_left_ -= allowed - budget.left();
}

}  // namespace clvet::compiler
