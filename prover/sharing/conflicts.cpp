#include "prover/sharing/conflicts.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace clvet::proof {
namespace {

constexpr int kCasesToRuleOutARace = 200;
constexpr int kCasesToFindARace = 24;
constexpr Wide kFirstRounds = 2;

/// Says whether the access can be followed with concrete numbers, and touches every byte of its width.
bool can_be_witnessed(const Plan& plan, const SummaryAccess& access) {
  if (access.is_sparse || plan.program.sites[access.site].width == 0) return false;
  return !plan.sources[access.guard].data && !plan.sources[access.offset].data;
}

bool merely_stores(const Plan& plan, const SummaryAccess& access) {
  return !access.reads && !plan.program.sites[access.site].atomic;
}

bool are_both_atomic(const Plan& plan, const SummaryAccess& a, const SummaryAccess& b) {
  return plan.program.sites[a.site].atomic && plan.program.sites[b.site].atomic;
}

/// Says whether it is an error for two work-items to make these accesses to one place, given values that differ.
bool is_certain_conflict(const Plan& plan, const SummaryAccess& a, const SummaryAccess& b) {
  if (!can_be_witnessed(plan, a) || !can_be_witnessed(plan, b) || are_both_atomic(plan, a, b)) return false;
  if (!merely_stores(plan, a) || !merely_stores(plan, b)) return true;
  if (a.stored == kNoNode || b.stored == kNoNode) return false;
  const TypeInfo& first = plan.program.sites[a.site].type;
  const TypeInfo& second = plan.program.sites[b.site].type;
  const bool may_differ = a.stored != b.stored || plan.sources[a.stored].ids != 0;
  return may_differ && first.number == second.number && first.size == second.size;
}

/// Tests each pair of accesses of which one writes, in program order. An access is paired with itself too.
template <class Test>
bool any_pair(const SharedObject& object, StepBudget& budget, Test test) {
  for (size_t later = 0; later < object.accesses.size(); ++later) {
    const SummaryAccess& b = *object.accesses[later];
    budget.spend(1 + later);
    for (const SummaryAccess* a : std::span(object.accesses).first(later + 1)) {
      if ((a->writes || b.writes) && test(*a, b)) return true;
    }
  }
  return false;
}

}  // namespace

bool could_have_witness(const Plan& plan, const SharedObject& object) {
  const auto any_access = [&](auto test) {
    return std::ranges::any_of(
        object.accesses, [&](const SummaryAccess* access) { return can_be_witnessed(plan, *access) && test(*access); });
  };
  return any_access([](const SummaryAccess& access) { return access.writes; }) &&
         any_access([&](const SummaryAccess& access) { return !plan.program.sites[access.site].atomic; }) &&
         any_access(
             [&](const SummaryAccess& access) { return !merely_stores(plan, access) || access.stored != kNoNode; });
}

Conflicts::Conflicts(const Plan& plan, const Inputs& inputs, const SharedObject& object, PairGraph& graph,
                     Concrete& concrete, StepBudget& budget)
    : plan_(plan),
      inputs_(inputs),
      object_(object),
      graph_(graph),
      concrete_(concrete),
      budget_(budget),
      intervals_(plan, object.is_local, budget) {}

// The two overlap if the first's last byte lies a short distance into the second, or past it.
Conflicts::Meeting Conflicts::meeting_of(const SummaryAccess& first, const SummaryAccess& second,
                                         const std::array<PairGraph::Item, 2>& items, NodeId are_apart,
                                         std::optional<RoundCase> how) {
  const AccessSummary& summary = plan_.kernel.summary;
  const size_t shared_loops = how ? how->shared_loops : 0;
  Meeting meeting{.items = items,
                  .sides = {instance_of(graph_, summary, first, items[0], 0, shared_loops),
                            instance_of(graph_, summary, second, items[1], 1, shared_loops)}};
  const auto of_side = [&](size_t side, NodeId node) { return graph_.copy(meeting.sides[side].views.back(), node); };
  const Wide first_width = plan_.program.sites[first.site].width;
  const Wide second_width = plan_.program.sites[second.site].width;
  const NodeId distance = graph_.distance();
  meeting.overlap = graph_.equal(graph_.plus(of_side(0, first.offset), first_width - 1),
                                 graph_.apply(Op::add, of_side(1, second.offset), distance));
  const NodeId is_short = graph_.less(distance, graph_.constant(first_width + second_width - 1));
  const NodeId unordered =
      how ? intervals_.may_be_unordered(graph_, meeting.sides[0], meeting.sides[1], *how) : PairGraph::kTrue;
  meeting.condition = graph_.all_of({items[0].exists, items[1].exists, is_short, of_side(0, first.guard),
                                     of_side(1, second.guard), unordered, meeting.overlap, are_apart});
  return meeting;
}

bool Conflicts::any_meeting_in_a_group(const SummaryAccess& first, const SummaryAccess& second, const Visitor& visit) {
  return std::ranges::any_of(intervals_.cases(first, second), [&](RoundCase how) {
    const PairGraph::Ids group = graph_.any_group(0);
    const std::array items{graph_.item_in(group, graph_.any_local_id(0)),
                           graph_.item_in(group, graph_.any_local_id(1))};
    return visit(meeting_of(first, second, items, graph_.differ(items[0].local, items[1].local), how));
  });
}

// Where the driver picks the groups, it may part any two work-items, and then no barrier orders them.
bool Conflicts::any_meeting(const SummaryAccess& a, const SummaryAccess& b, const Visitor& visit) {
  const bool both_atomic = are_both_atomic(plan_, a, b);
  if (both_atomic && (object_.is_local || (!a.has_narrow_scope && !b.has_narrow_scope))) return false;
  const bool groups_matter = object_.is_local || both_atomic || intervals_.has_fences() || plan_.grouped != 0;
  if (!graph_.has_groups() || !groups_matter) {
    const std::array items{graph_.any_item(0), graph_.any_item(1)};
    return visit(meeting_of(a, b, items, graph_.differ(items[0].position, items[1].position), std::nullopt));
  }
  if (!both_atomic && (any_meeting_in_a_group(a, b, visit) || (&a != &b && any_meeting_in_a_group(b, a, visit))))
    return true;
  if (object_.is_local) return false;
  const std::array items{graph_.item_in(graph_.any_group(0), graph_.any_local_id(0)),
                         graph_.item_in(graph_.any_group(1), graph_.any_local_id(1))};
  return visit(meeting_of(a, b, items, graph_.differ(items[0].group, items[1].group), std::nullopt));
}

bool Conflicts::are_impossible() {
  // An async copy has no width, and is made by the group at some time before its wait.
  const auto is_copy = [&](const SummaryAccess* access) { return plan_.program.sites[access->site].width == 0; };
  if (std::ranges::any_of(object_.accesses, is_copy)) return false;
  const Visitor is_possible = [&](const Meeting& meeting) {
    return graph_.search(meeting.condition, meeting.overlap, kCasesToRuleOutARace) != Outcome::impossible;
  };
  return !any_pair(object_, budget_,
                   [&](const SummaryAccess& a, const SummaryAccess& b) { return any_meeting(a, b, is_possible); });
}

NodeId Conflicts::stores_differ(const Meeting& meeting) {
  const auto& [first, second] = meeting.sides;
  if (!merely_stores(plan_, *first.access) || !merely_stores(plan_, *second.access)) return PairGraph::kTrue;
  const auto is_same = [&](NodeId SummaryAccess::* part) {
    const NodeId of_first = graph_.copy(first.views.back(), first.access->*part);
    return graph_.equal(of_first, graph_.copy(second.views.back(), second.access->*part));
  };
  return graph_.all_of({is_same(&SummaryAccess::offset), graph_.invert(is_same(&SummaryAccess::stored))});
}

NodeId Conflicts::is_in_first_rounds(const Meeting& meeting) {
  NodeId is_early = PairGraph::kTrue;
  const size_t common_loops = common_depth(meeting.sides[0].loops, meeting.sides[1].loops);
  for (const Instance& side : meeting.sides) {
    for (const NodeId round : std::span(side.rounds).first(common_loops)) {
      is_early = graph_.both(is_early, graph_.less(round, graph_.constant(kFirstRounds)));
    }
  }
  return is_early;
}

// Most races in a loop show in its first rounds. So those come first, before a harmless pair uses the budget up.
std::optional<Race> Conflicts::find_race() {
  if (object_.is_local && !graph_.has_groups()) return std::nullopt;
  const std::optional<Race> early = find_race(/*in_first_rounds=*/true);
  return early ? early : find_race(/*in_first_rounds=*/false);
}

std::optional<Race> Conflicts::find_race(bool in_first_rounds) {
  std::optional<Race> race;
  const Visitor is_race = [&](const Meeting& meeting) {
    const NodeId is_early = is_in_first_rounds(meeting);
    if (!in_first_rounds && is_early == PairGraph::kTrue) return false;
    const NodeId condition =
        graph_.all_of({in_first_rounds ? is_early : PairGraph::kTrue, meeting.condition, stores_differ(meeting)});
    if (graph_.search(condition, meeting.overlap, kCasesToFindARace) == Outcome::found) race = confirm(meeting);
    return race.has_value();
  };
  any_pair(object_, budget_, [&](const SummaryAccess& a, const SummaryAccess& b) {
    return is_certain_conflict(plan_, a, b) && any_meeting(a, b, is_race);
  });
  return race;
}

// The search has evaluated the guards and the addresses, but not every barrier that could come between.
std::optional<Race> Conflicts::confirm(const Meeting& meeting) {
  Race race{.object = object_.name};
  std::array<Point, 2> points;
  Wide byte = -kWideLimit;
  for (size_t side = 0; side < 2; ++side) {
    const Instance& instance = meeting.sides[side];
    Point& point = points[side];
    for (uint32_t dimension = 0; dimension < 3; ++dimension) {
      point.position[dimension] = graph_.value(meeting.items[side].position[dimension]).value_or(0);
    }
    for (size_t depth = 0; depth < instance.loops.size(); ++depth) {
      const NodeId iteration = plan_.kernel.summary.loops[instance.loops[depth]].round;
      point.rounds.emplace_back(iteration, graph_.value(instance.rounds[depth]).value_or(0));
    }
    concrete_.move_to(point);
    const std::optional<Wide> offset = concrete_.value(instance.access->offset);
    if (!offset || concrete_.value(instance.access->guard) != 1) return std::nullopt;
    byte = std::max(byte, *offset);
    race.sites[side] = instance.access->site;
    race.work_items[side] = concrete_.global_id();
  }
  if (!extent_of(plan_, inputs_, object_).contains(byte)) return std::nullopt;
  race.offset = static_cast<int64_t>(byte);

  if (graph_.has_groups()) {
    race.same_group = graph_.value(graph_.differ(meeting.items[0].group, meeting.items[1].group)) == 0;
  }
  const auto may_precede = [&](size_t one, size_t other) {
    return intervals_.may_be_ordered(concrete_, *meeting.sides[one].access, points[one], *meeting.sides[other].access,
                                     points[other]);
  };
  if (race.same_group.value_or(true) && (may_precede(0, 1) || may_precede(1, 0))) return std::nullopt;
  if (std::pair(race.sites[0], race.work_items[0]) > std::pair(race.sites[1], race.work_items[1])) {
    std::swap(race.sites[0], race.sites[1]);
    std::swap(race.work_items[0], race.work_items[1]);
  }
  return race;
}

}  // namespace clvet::proof
