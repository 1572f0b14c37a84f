#include "prover/judge/judge.hpp"

#include "common/kernel/sampler_bits.hpp"
#include "prover/judge/convergence.hpp"

namespace clvet::proof {
namespace {

using Target = SummaryAccess::Target;

constexpr int kCasesPerGoal = 400;
constexpr int kCasesWithData = 48;
constexpr int kCasesOnceUnproven = 6;
constexpr int kCasesForReachability = 24;
constexpr int kCasesToFitAnInnerIndex = 48;
constexpr int kCasesForAValueRisk = 24;
constexpr int kMaxFailedSearches = 8;  // after that many, later launches leave a site to the device sooner
constexpr uint64_t kStepsToExamineAnAccess = 32;
constexpr size_t kRememberedGroupSizes = 8;

bool has_work(const NDRange& range) {
  const auto positive = [](const std::array<uint64_t, 3>& sizes) { return std::ranges::count(sizes, 0) == 0; };
  return positive(range.global) && (!range.local_given || positive(range.local));
}

bool has_full_groups(const NDRange& range) {
  return range.local_given && range.global[0] % range.local[0] == 0 && range.global[1] % range.local[1] == 0 &&
         range.global[2] % range.local[2] == 0;
}

/// Gives a bound on how many different values a form takes.
Wide count_values(const Region& region, const Linear& form) {
  Wide count = form.valid() ? 1 : kWideLimit;
  for (const Term term : form.terms()) {
    const Interval range = region.range(term.atom);
    count = std::min(saturating_product(count, range.high - range.low + 1), kWideLimit);
  }
  return count;
}

/// Names a node that is computed where a guard holds.
struct Computation {
  NodeId guard;
  NodeId node;
};

// An index that has overflowed may fail the test that guards its access, so the test is searched too.
std::optional<Computation> first_test_of(const Plan& plan, NodeId index, NodeId guard, StepBudget& budget) {
  std::optional<Computation> first;
  while (plan.feeds(index, guard, budget)) {
    const Node& link = plan.nodes[guard];
    const Computation test =
        link.op == Op::both ? Computation{link.operands[0], link.operands[1]} : Computation{kNoNode, guard};
    const Sources& from = plan.sources[test.node];
    if (!from.data && !from.rounds && plan.feeds(index, test.node, budget)) first = test;
    guard = test.guard;
  }
  return first;
}

}  // namespace

Judge::Judge(const Plan& plan, const Prover::Options& options)
    : plan_(plan),
      guards_(plan, budget_),
      search_(plan, budget_),
      invariants_(plan, search_),
      footprints_(plan, guards_, search_),
      shifts_(plan, options.proves_deep_checks),
      linter_(plan, guards_, search_, budget_),
      sharing_(plan, options, guards_, search_.witness(), budget_),
      proves_deep_checks_(options.proves_deep_checks) {}

Verdict Judge::judge(const Inputs& inputs, int64_t steps) {
  inputs_ = inputs;
  inputs_.invariants = invariants_.results();
  if (std::optional<Verdict> shifted = shifts_.carry_over(inputs_)) {
    verdict_ = std::move(*shifted);
    needed_case_split_ = false;
  } else {
    prove(steps);
  }
  // Rows begin where they do whatever the offset, so a proof that was carried over is looked at like any other.
  if (plan_.is_usable && has_work(inputs.range)) {
    linter_.examine(inputs_, verdict_);
    sharing_.examine(inputs_, steps, verdict_);
  }
  return std::move(verdict_);
}

void Judge::prove(int64_t steps) {
  ++proofs_made_;
  guards_.context().list_results_in(shifts_.begin_proof());
  budget_ = StepBudget(steps);
  verdict_ = {};
  examined_ = 0;
  overflowing_.clear();
  search_.begin(inputs_);
  footprints_.begin(inputs_);
  if (!plan_.is_usable) {
    give_up();
  } else if (has_work(inputs_.range)) {
    judge_launch();
  }
  guards_.context().list_results_in({});
  verdict_.uses = footprints_.finish();
  ran_short_ = budget_.exhausted() || search_.ran_short();
  needed_case_split_ = search_.has_split();
  verdict_.arithmetic_fits = rules_out(plan_.kernel.summary.overflows);
  verdict_.divisors_are_nonzero = rules_out(plan_.kernel.summary.zero_divisors);
  verdict_.steps = steps - budget_.left();
  if (!ran_short_) shifts_.keep(inputs_, verdict_);
}

// Where a barrier diverges, a driver may run a work-item along the path of another. Then no guard protects anything.
void Judge::judge_launch() {
  Convergence convergence{.is_proven = false};
  try {
    invariants_.check();
    convergence = check_convergence(plan_, inputs_, search_);
    verdict_.converges = convergence.is_proven;
    verdict_.inner_indices_fit = proves_deep_checks_ && convergence.is_proven;
    judge_steady_accesses();
    judge_all(plan_.varying);
  } catch (const StepBudget::Exhausted&) {
    leave_unexamined();
  }
  verdict_.divergence = convergence.witness;
  if (!convergence.is_proven) verdict_.unproven_sites = plan_.kernel.sites;
}

bool Judge::rules_out(const ValueRisks& risks) {
  if (!proves_deep_checks_ || !verdict_.converges || !risks.is_listed || budget_.exhausted()) return false;
  try {
    return std::ranges::all_of(risks.conditions, [&](NodeId risk) {
      return search_.run({Goal::Kind::reachable, risk}, kCasesForAValueRisk) == Outcome::impossible;
    });
  } catch (const StepBudget::Exhausted&) {
    return false;
  }
}

void Judge::leave_unexamined() {
  std::vector<uint32_t>& unproven = verdict_.unproven_sites;
  const size_t steady = plan_.steady.size();
  for (size_t i = examined_; i < steady + plan_.varying.size(); ++i) {
    const SummaryAccess& access = i < steady ? *plan_.steady[i] : *plan_.varying[i - steady];
    unproven.push_back(access.site);
    footprints_.add_unexamined(access);
  }
  std::ranges::sort(unproven);
  unproven.erase(std::ranges::unique(unproven).begin(), unproven.end());
  verdict_.inner_indices_fit = false;
}

void Judge::give_up() {
  verdict_.unproven_sites = plan_.kernel.sites;
  for (const AddressSpace space : {AddressSpace::global, AddressSpace::local})
    footprints_.add_anywhere(space, true, true);
  footprints_.add_anywhere(AddressSpace::constant, true, false);
}

void Judge::judge_steady_accesses() {
  if (plan_.steady.empty()) return;
  const NDRange& range = inputs_.range;
  const bool repeatable = has_full_groups(range);
  if (repeatable && std::ranges::count(safe_group_sizes_, range.local) != 0) {
    examined_ = plan_.steady.size();
    return;
  }
  judge_all(plan_.steady);
  const bool safe = verdict_.unproven_sites.empty() && verdict_.overflows.empty() &&
                    verdict_.inner_indices_fit == proves_deep_checks_;
  if (repeatable && safe && safe_group_sizes_.size() < kRememberedGroupSizes) safe_group_sizes_.push_back(range.local);
}

void Judge::judge_all(std::span<const SummaryAccess* const> accesses) {
  guards_.begin(inputs_);
  for (const SummaryAccess* access : accesses) {
    budget_.spend(kStepsToExamineAnAccess);
    if (guards_.enter(access->guard)) judge_access(*access);
    ++examined_;
  }
}

void Judge::judge_access(const SummaryAccess& access) {
  if (access.target == Target::unknown) {
    judge_unknown_pointer(access);
  } else if (access.target == Target::image) {
    judge_image(access);
  } else {
    judge_memory(access);
  }
}

void Judge::judge_unknown_pointer(const SummaryAccess& access) {
  if (search_.run({Goal::Kind::reachable, access.guard}, kCasesOnceUnproven) == Outcome::impossible) return;
  mark_unproven(access.site);
  verdict_.inner_indices_fit = false;
  footprints_.add_anywhere(static_cast<AddressSpace>(access.object), access.reads, access.writes);
}

void Judge::judge_memory(const SummaryAccess& access) {
  Context& context = guards_.context();
  const Linear offset = context.value(access.offset);
  const Linear end = context.value(access.end);
  const Region& region = context.region();
  Interval offsets{region.box(offset).low, region.box(end).high};

  if (access.target == Target::variable) {
    const Interval extent{0, plan_.program.variables[access.object].size};
    if (!extent.contains(offsets)) check_bounds(access, extent, {region.lower(offset), region.upper(end)});
  } else {
    const Argument& argument = inputs_.arguments[access.object];
    offsets = {region.lower(offset), region.upper(end)};
    const Wide widest = region.box(end - offset).high;
    footprints_.add(access, offsets, saturating_product(count_values(region, offset), widest));
    if (!argument.extent_known) {
      mark_unproven(access.site);
    } else if (!inputs_.fits(access.object, offsets)) {
      check_bounds(access, inputs_.extent_of(access.object), offsets);
    }
    check_flags(access);
  }
  check_alignment(access);
  check_arithmetic(access, access.end);
  check_inner_indices(access);
}

void Judge::check_inner_indices(const SummaryAccess& access) {
  Context& context = guards_.context();
  for (const InnerIndex& inner : access.inner_indices) {
    if (!verdict_.inner_indices_fit) return;
    const Interval values = context.region().bounds(context.value(inner.index));
    const Wide last = Wide{inner.length} - 1;
    const auto is_impossible = [&](Goal::Kind kind, Wide bound) {
      return search_.run({kind, access.guard, inner.index, bound}, kCasesToFitAnInnerIndex) == Outcome::impossible;
    };
    verdict_.inner_indices_fit = (values.high <= last || is_impossible(Goal::Kind::above, last)) &&
                                 (values.low >= 0 || is_impossible(Goal::Kind::below, 0));
  }
}

void Judge::check_bounds(const SummaryAccess& access, Interval extent, Interval offsets) {
  if (extent.contains(offsets)) return;
  const std::array<Goal, 2> both_sides{Goal{Goal::Kind::below, access.guard, access.offset, extent.low},
                                       Goal{Goal::Kind::above, access.guard, access.end, extent.high}};
  std::span<const Goal> goals = both_sides;
  if (offsets.low >= extent.low) goals = goals.last(1);
  if (offsets.high <= extent.high) goals = goals.first(1);
  Fault* fault = refute(access, FaultKind::out_of_bounds, goals);
  if (!fault || offsets.high <= extent.high) return;
  const Goal furthest{Goal::Kind::above, access.guard, access.end, offsets.high - 1};
  if (offsets.high <= INT64_MAX && search_.probe(guards_.context(), furthest)) fault->reach = offsets.high;
}

void Judge::check_alignment(const SummaryAccess& access) {
  const uint64_t needed = plan_.program.sites[access.site].alignment;
  if (needed <= 1) return;
  uint64_t known = access.object_alignment;
  uint64_t misalignment = 0;
  if (access.target == Target::parameter) {
    const Argument& argument = inputs_.arguments[access.object];
    known = argument.alignment != 0 ? argument.alignment : plan_.kernel.parameters[access.object].type.alignment;
    misalignment = argument.misalignment;
  }
  const uint64_t grid = std::clamp<uint64_t>(known, 1, needed);
  const Linear address = guards_.context().value(access.offset) + misalignment;
  const bool on_grid = address.valid() && ((address.stride() | address.constant()) & (grid - 1)) == 0;
  if (!on_grid) {
    const Goal off_grid{Goal::Kind::off_grid, access.guard, access.offset, misalignment, grid};
    refute(access, FaultKind::misaligned, {&off_grid, 1});
  }
  // Only the device knows whether the object happens to be aligned better than it has to be.
  if (grid < needed) mark_unproven(access.site);
}

void Judge::check_flags(const SummaryAccess& access) {
  const Argument& argument = inputs_.arguments[access.object];
  const Goal reachable{Goal::Kind::reachable, access.guard};
  if (access.reads && !argument.may_read) refute(access, FaultKind::forbidden_read, {&reachable, 1});
  if (access.writes && !argument.may_write) refute(access, FaultKind::forbidden_write, {&reachable, 1});
}

void Judge::judge_image(const SummaryAccess& access) {
  Context& context = guards_.context();
  const Argument& argument = inputs_.arguments[access.object];
  std::optional<uint32_t> sampler;
  if (access.sampler != kNoNode) {
    if (const Linear bits = context.value(access.sampler); bits.is_constant()) sampler = bits.constant();
  }

  std::vector<Goal> goals;
  Wide pixels = 1;
  for (size_t axis = 0; axis < 3 && access.coordinates[axis] != kNoNode; ++axis) {
    const NodeId coordinate = access.coordinates[axis];
    const Interval range = context.region().bounds(context.value(coordinate));
    const Wide last = Wide{argument.image_extent[axis]} - 1;
    pixels *= std::clamp<Wide>(range.high - range.low + 1, 1, std::max<Wide>(last + 1, 1));
    if (range.low < 0) goals.push_back({Goal::Kind::below, access.guard, coordinate, 0});
    if (range.high > last) goals.push_back({Goal::Kind::above, access.guard, coordinate, last});
    check_arithmetic(access, coordinate);
  }
  footprints_.add(access, {0, inputs_.extent_of(access.object).high}, access.writes ? pixels : kWideLimit);

  const bool must_be_inside = access.sampler == kNoNode || (sampler && (*sampler & sampler_bits::kAddressMask) == 0);
  if (!argument.extent_known || access.coordinates[0] == kNoNode || (access.sampler != kNoNode && !sampler)) {
    if (must_be_inside || !sampler) mark_unproven(access.site);
  } else if (must_be_inside) {
    refute(access, FaultKind::out_of_bounds, goals);
  }
  check_flags(access);
  note_image_use(access, sampler);
}

void Judge::note_image_use(const SummaryAccess& access, std::optional<uint32_t> sampler) {
  std::vector<ImageUse>& uses = verdict_.image_uses;
  budget_.spend(uses.size());
  auto known = std::ranges::find_if(uses, [&](const ImageUse& use) {
    return use.site == access.site && use.parameter == access.object && use.sampler == sampler;
  });
  if (known != uses.end() && known->certain) return;
  const Goal reachable{Goal::Kind::reachable, access.guard};
  const Outcome outcome =
      search_.probe(guards_.context(), reachable) ? Outcome::found : search_.run(reachable, kCasesOnceUnproven);
  if (outcome == Outcome::impossible) return;
  if (known == uses.end()) known = uses.insert(known, {access.site, access.object, sampler, access.float_coordinates});
  known->certain = outcome == Outcome::found;
  if (known->certain) footprints_.confirm(access);
}

void Judge::check_arithmetic(const SummaryAccess& access, NodeId address) {
  for (const NodeId suspect : guards_.context().suspects()) {
    budget_.spend(1 + overflowing_.size() / 8);
    if (plan_.sources[suspect].data || std::ranges::count(overflowing_, suspect) != 0) continue;
    if (!plan_.feeds(suspect, address, budget_)) continue;
    const Node& node = plan_.nodes[suspect];
    const Interval exact = exact_range(node);
    const auto overflows_in = [&](Computation user) {
      const Goal above{Goal::Kind::result_above, user.guard, suspect, exact.high, 1, user.node};
      const Goal below{Goal::Kind::result_below, user.guard, suspect, exact.low, 1, user.node};
      const auto is_met = [&](const Goal& goal) { return search_.run(goal, kCasesForReachability) == Outcome::found; };
      return is_met(above) || is_met(below);
    };
    const std::optional<Computation> test = first_test_of(plan_, suspect, access.guard, budget_);
    if (!overflows_in({access.guard, address}) && !(test && overflows_in(*test))) continue;

    Concrete& witness = search_.witness();
    IndexOverflow overflow{access.site, node.overflow, node.op, node.type, {}, witness.global_id()};
    for (size_t i = 0; i < 2 && node.operands[i] != kNoNode; ++i) {
      overflow.operands[i] = witness.value(node.operands[i]).value_or(0);
    }
    verdict_.overflows.push_back(overflow);
    overflowing_.push_back(suspect);
  }
}

Fault* Judge::refute(const SummaryAccess& access, FaultKind kind, std::span<const Goal> goals) {
  const auto is_this = [&](const Fault& fault) {
    return fault.site == access.site && fault.kind == kind && fault.object == object_reached_by(access);
  };
  budget_.spend(verdict_.faults.size());
  if (const auto known = std::ranges::find_if(verdict_.faults, is_this); known != verdict_.faults.end()) {
    known->count.reset();
    known->reach.reset();
    return nullptr;
  }
  const bool was_unproven = is_unproven(access.site);
  for (const Goal& goal : goals) {
    int cases = goal.node == kNoNode            ? kCasesForReachability
                : plan_.sources[goal.node].data ? kCasesWithData
                                                : kCasesPerGoal;
    if (was_unproven || failed_searches_[access.site] >= kMaxFailedSearches) cases = kCasesOnceUnproven;
    const bool had_steps = !search_.ran_short();
    const Outcome outcome = search_.run(goal, cases);
    if (had_steps && search_.ran_short()) failed_searches_[access.site] = kMaxFailedSearches;
    if (outcome == Outcome::impossible) continue;
    mark_unproven(access.site);
    if (outcome == Outcome::unknown) {
      failed_searches_[access.site] += cases > kCasesOnceUnproven;
      continue;
    }
    Fault& fault = verdict_.faults.emplace_back(describe_witness(access, kind));
    if (!was_unproven) fault.count = search_.count(goals);
    return &fault;
  }
  return nullptr;
}

Fault Judge::describe_witness(const SummaryAccess& access, FaultKind kind) {
  Concrete& witness = search_.witness();
  Fault fault{.kind = kind,
              .site = access.site,
              .object = object_reached_by(access),
              .work_item = witness.global_id(),
              .rounds = witness.point().rounds};
  for (size_t axis = 0; axis < 3 && access.coordinates[axis] != kNoNode; ++axis) {
    fault.coordinates[axis] = witness.value(access.coordinates[axis]).value_or(0);
  }
  if (access.offset == kNoNode) return fault;
  const std::optional<Wide> offset = witness.value(access.offset);
  const std::optional<Wide> end = witness.value(access.end);
  fault.offset = offset.value_or(0);
  if (offset && end) fault.width = std::min<Wide>(*end - *offset, INT64_MAX);
  return fault;
}

bool Judge::is_unproven(uint32_t site) const { return std::ranges::binary_search(verdict_.unproven_sites, site); }

void Judge::mark_unproven(uint32_t site) {
  if (is_unproven(site)) return;
  budget_.spend(verdict_.unproven_sites.size() / 64);
  verdict_.unproven_sites.insert(std::ranges::lower_bound(verdict_.unproven_sites, site), site);
}

}  // namespace clvet::proof
