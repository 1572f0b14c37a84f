#include "prover/lint/linter.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

namespace clvet::proof {
namespace {

constexpr int64_t kStepsForRangeGuards = 200'000;
constexpr int64_t kStepsForOverruns = 1'000'000;
constexpr int64_t kStepsToBegin = 2'000;
constexpr int kFewestReadsOfAStencil = 3;
constexpr int kCasesForAnInnerIndex = 24;
// A kernel whose launches never repeat earns one step here for so many of its proofs'.
constexpr int64_t kProofStepsPerCredit = 32;

template <class Finding>
bool has_site(const std::vector<Finding>& findings, uint32_t site) {
  return std::ranges::find(findings, site, &Finding::site) != findings.end();
}

}  // namespace

Linter::Linter(const Plan& plan, GuardStack& guards, Search& search, StepBudget& budget)
    : plan_(plan), guards_(guards), search_(search), budget_(budget), rows_(plan, guards, search), ranges_(plan) {
  if (!plan.is_usable) return;
  std::map<std::pair<SummaryAccess::Target, uint32_t>, int> reads;
  for (const SummaryAccess& access : plan.kernel.summary.accesses)
    reads[{access.target, access.object}] += access.reads;
  const bool splits_ids = std::ranges::count(plan.nodes, Op::remainder, &Node::op) != 0;
  for (const SummaryAccess& access : plan.kernel.summary.accesses) {
    if (access.offset == kNoNode) continue;
    const Sources& from = plan.sources[access.offset];
    const bool may_be_stencil = reads[{access.target, access.object}] >= kFewestReadsOfAStencil;
    const bool has_two_parts = !std::has_single_bit(from.ids) || from.rounds || splits_ids;
    const bool may_have_rows = !from.data && from.ids != 0 && (has_two_parts || may_be_stencil);
    if (may_have_rows || !access.inner_indices.empty()) candidates_.push_back(&access);
  }
}

void Linter::examine(const Inputs& inputs, Verdict& verdict) {
  credit_ += static_cast<int64_t>(verdict.steps) / kProofStepsPerCredit;
  const bool can_pay = credit_ > 0 && !candidates_.empty();
  try {
    budget_ = StepBudget(kStepsForRangeGuards);
    search_.begin(inputs);
    // Any launch may be the one that completes a range, so this is never left out.
    ranges_.examine(inputs, search_.witness(), verdict);
    budget_ = StepBudget(kStepsForOverruns);
    if (can_pay) find_overruns(inputs, verdict);
  } catch (const StepBudget::Exhausted&) {  // NOLINT(bugprone-empty-catch): what has been found stands
  }
  if (can_pay) credit_ -= kStepsForOverruns - budget_.left();
}

void Linter::find_overruns(const Inputs& inputs, Verdict& verdict) {
  budget_.spend(kStepsToBegin);
  search_.begin(inputs);
  guards_.begin(inputs);
  rows_.begin(inputs, budget_);
  for (const SummaryAccess* candidate : candidates_) {
    const SummaryAccess& access = *candidate;
    budget_.spend(1 + verdict.faults.size() + verdict.inner_overruns.size() + verdict.row_overruns.size());
    if (has_site(verdict.faults, access.site)) continue;
    if (has_site(verdict.inner_overruns, access.site) || has_site(verdict.row_overruns, access.site)) continue;
    if (std::optional<InnerOverrun> inner = find_inner_overrun(access)) {
      verdict.inner_overruns.push_back(std::move(*inner));
    } else if (const std::optional<RowOverrun> row = rows_.find_overrun(access)) {
      verdict.row_overruns.push_back(*row);
    }
  }
}

std::optional<InnerOverrun> Linter::find_inner_overrun(const SummaryAccess& access) {
  for (const InnerIndex& inner : access.inner_indices) {
    if (plan_.sources[inner.index].data || !guards_.enter(access.guard)) continue;
    Context& context = guards_.context();
    const Interval values = context.region().bounds(context.value(inner.index));
    const Wide last = Wide{inner.length} - 1;
    const auto is_met = [&](Goal::Kind kind, Wide bound) {
      return search_.run({kind, access.guard, inner.index, bound}, kCasesForAnInnerIndex) == Outcome::found;
    };
    const bool leaves =
        (values.high > last && is_met(Goal::Kind::above, last)) || (values.low < 0 && is_met(Goal::Kind::below, 0));
    if (!leaves) continue;
    Concrete& witness = search_.witness();
    return InnerOverrun{.site = access.site,
                        .object = object_reached_by(access),
                        .array = inner.array,
                        .length = inner.length,
                        .index = static_cast<int64_t>(witness.value(inner.index).value_or(0)),
                        .work_item = witness.global_id()};
  }
  return std::nullopt;
}

}  // namespace clvet::proof
