#include "prover/sharing/sharing.hpp"

#include <algorithm>

#include "prover/sharing/conflicts.hpp"
#include "prover/sharing/earlier_writes.hpp"
#include "prover/sharing/ownership.hpp"

namespace clvet::proof {
namespace {

constexpr int64_t kStepsForRaces = 500'000;
// A kernel whose launches never repeat earns one step of the search for races for so many of its proofs'.
constexpr int64_t kProofStepsPerRaceStep = 32;
constexpr int64_t kStepsOfACostlyFailure = 100'000;
constexpr uint8_t kMostCostlyFailures = 8;

/// A wrong index makes work-items meet too, and then the index is what needs repair.
bool has_wrong_index(const Verdict& verdict) {
  return !verdict.faults.empty() || !verdict.overflows.empty() || !verdict.inner_overruns.empty() ||
         !verdict.row_overruns.empty();
}

}  // namespace

SharingJudge::SharingJudge(const Plan& plan, const Prover::Options& options, GuardStack& guards, Concrete& concrete,
                           StepBudget& budget)
    : plan_(plan), options_(options), guards_(guards), concrete_(concrete), budget_(budget) {
  if (!plan.is_usable || plan.kernel.summary.ordering == Ordering::unknown) return;
  if (options.find_exclusive || options.finds_races) objects_ = find_shared_objects(plan);
  failures_.resize(objects_.size());
  if (!options.finds_races || plan.kernel.summary.ordering != Ordering::only_fences) return;
  for (const SharedObject& object : objects_) {
    if (could_have_witness(plan, object)) suspects_.push_back(&object);
  }
}

void SharingJudge::examine(const Inputs& inputs, int64_t steps, Verdict& verdict) {
  if (plan_.kernel.summary.ordering == Ordering::unknown) return;
  credit_ += static_cast<int64_t>(verdict.steps) / kProofStepsPerRaceStep;
  Session session{inputs, verdict};
  concrete_.begin(inputs);
  if (options_.find_exclusive) {
    session.steps_left = steps - static_cast<int64_t>(verdict.steps);
    prove(session);
    verdict.steps = steps - session.steps_left;
  }
  if (verdict.converges && !has_wrong_index(verdict)) find_races(session);
}

template <class Work>
bool SharingJudge::attempt(Session& session, int64_t steps, Work work) {
  if (steps <= 0) return false;
  budget_ = StepBudget(steps);
  bool succeeded = false;
  try {
    succeeded = work();
  } catch (const StepBudget::Exhausted&) {  // NOLINT(bugprone-empty-catch): the question stays open
  }
  session.steps_left -= steps - budget_.left();
  return succeeded;
}

// One hard object must leave steps for the others, and must not cost every later launch as much.
template <class Work>
bool SharingJudge::attempt_proof(Session& session, uint8_t& failures, Work work) {
  if (!options_.proves_deep_checks || !session.verdict.converges || failures >= kMostCostlyFailures) return false;
  const int64_t before = session.steps_left;
  const bool is_proven = attempt(session, before / 2, work);
  if (is_proven) failures = 0;
  if (!is_proven && before - session.steps_left >= kStepsOfACostlyFailure) ++failures;
  return is_proven;
}

PairGraph& SharingJudge::graph_of(Session& session) {
  if (!session.graph) session.graph.emplace(plan_, session.inputs, budget_);
  session.graph->begin_searches();
  return *session.graph;
}

bool SharingJudge::may_reach_unknown_memory(const Inputs& inputs) {
  guards_.begin(inputs);
  return std::ranges::any_of(plan_.varying, [&](const SummaryAccess* access) {
    return access->target == SummaryAccess::Target::unknown &&
           static_cast<AddressSpace>(access->object) != AddressSpace::private_ && guards_.enter(access->guard);
  });
}

void SharingJudge::prove(Session& session) {
  const Inputs& inputs = session.inputs;
  Verdict& verdict = session.verdict;
  if (!attempt(session, session.steps_left, [&] { return !may_reach_unknown_memory(inputs); })) return;
  verdict.contested.all = verdict.read_before_written.all = false;
  for (size_t index = 0; index < objects_.size(); ++index) {
    const SharedObject& object = objects_[index];
    const auto is_exclusive = [&] { return Ownership(guards_, inputs).is_exclusive(object); };
    const auto has_no_conflict = [&] {
      return Conflicts(plan_, inputs, object, graph_of(session), concrete_, budget_).are_impossible();
    };
    const auto is_written_first = [&] {
      return EarlierWrites(plan_, inputs, object, graph_of(session), concrete_).cover_all_reads();
    };
    const bool has_no_race = !object.is_written || attempt(session, session.steps_left / 2, is_exclusive) ||
                             attempt_proof(session, failures_[index].of_races, has_no_conflict);
    if (!has_no_race) verdict.contested.listed.push_back(object.name);
    if (object.is_local && !(has_no_race && attempt_proof(session, failures_[index].of_reads, is_written_first))) {
      verdict.read_before_written.listed.push_back(object.name);
    }
  }
  distrust_copies(verdict);
}

// A plain copy hands on which bytes are unwritten, so its target needs a shadow if its source may have one.
void SharingJudge::distrust_copies(Verdict& verdict) const {
  OpenObjects& open = verdict.read_before_written;
  if (open.listed.empty()) return;
  const auto is_copied_to = [](const SummaryAccess* access) { return access->writes && access->only_copies; };
  for (const SharedObject& object : objects_) {
    if (object.is_local && !open.contains(object.name) && std::ranges::any_of(object.accesses, is_copied_to)) {
      open.listed.push_back(object.name);
    }
  }
}

void SharingJudge::find_races(Session& session) {
  if (credit_ <= 0) return;
  session.steps_left = kStepsForRaces;
  for (const SharedObject* object : suspects_) {
    if (!session.verdict.contested.contains(object->name)) continue;
    attempt(session, session.steps_left / 2, [&] {
      if (Ownership(guards_, session.inputs).is_exclusive(*object)) return false;
      Conflicts conflicts(plan_, session.inputs, *object, graph_of(session), concrete_, budget_);
      const std::optional<Race> race = conflicts.find_race();
      if (race) session.verdict.races.push_back(*race);
      return race.has_value();
    });
  }
  credit_ -= kStepsForRaces - session.steps_left;
}

}  // namespace clvet::proof
