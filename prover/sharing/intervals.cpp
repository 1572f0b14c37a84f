#include "prover/sharing/intervals.hpp"

#include <algorithm>
#include <span>

namespace clvet::proof {
namespace {

// Leaving a barrier out only makes a condition hold more often. The limit keeps conditions shallow.
constexpr int kMostFencesInACondition = 12;
constexpr int kMostRoundsWalked = 512;

/// Says where a fence stands to two accesses in one case of their rounds.
struct FencePlace {
  FencePlace(const LoopNest& fence, const LoopNest& first, const LoopNest& second, RoundCase how)
      : with_first(common_depth(fence, first)),
        with_second(common_depth(fence, second)),
        related_loops(how.shared_loops + (how.is_in_later_round ? 1 : 0)),
        is_in_later_round(how.is_in_later_round) {}

  /// Says whether the fence comes between the two, if it is passed in the first one's rounds.
  bool follows_first(bool precedes_first, bool precedes_second) const {
    return !precedes_first && (is_in_later_round ? with_first >= related_loops : precedes_second);
  }
  /// Says the same of the second one's rounds.
  bool leads_second(bool precedes_first, bool precedes_second) const {
    if (is_in_later_round) return precedes_second && with_second >= related_loops;
    return precedes_second && !precedes_first && with_first <= related_loops;
  }

  size_t with_first;  // This many loops are around both the fence and the first access.
  size_t with_second;
  size_t related_loops;  // In any deeper loop the first access is in its last rounds, and the second in its first.
  bool is_in_later_round;
};

}  // namespace

Instance instance_of(PairGraph& graph, const AccessSummary& summary, const SummaryAccess& access,
                     const PairGraph::Item& item, uint32_t side, size_t shared_loops) {
  Instance instance{.access = &access, .loops = nest_of(summary, access.inner_loop), .views = {item.view}};
  for (const uint32_t loop : instance.loops) {
    const NodeId round = graph.round(instance.rounds.size() < shared_loops ? 0 : side, loop);
    instance.rounds.push_back(round);
    instance.views.push_back(graph.in_round(instance.views.back(), loop, round));
  }
  return instance;
}

Intervals::Intervals(const Plan& plan, bool is_local, StepBudget& budget) : plan_(plan), budget_(budget) {
  const AccessSummary& summary = plan.kernel.summary;
  budget.spend(8 * summary.fences.size());
  for (uint32_t number = 0; number < summary.fences.size(); ++number) {
    const SummaryFence& fence = summary.fences[number];
    if (fence.is_local != is_local) continue;
    fences_.push_back({number, fence.guard, nest_of(summary, fence.loop), fence.in_every_round});
  }
}

// A guard is a chain of `both` nodes, whose first operands are the guards that enclose it.
bool Intervals::implies(NodeId guard, NodeId outer_guard) const {
  const Node& outer = plan_.nodes[outer_guard];
  if (outer.op == Op::constant) return outer.value != 0;
  for (; guard > outer_guard && plan_.nodes[guard].op == Op::both; guard = plan_.nodes[guard].operands[0]) {
    budget_.spend(1);
  }
  return guard == outer_guard;
}

bool Intervals::always_separates(const Fence& fence, const SummaryAccess& first, const LoopNest& first_loops,
                                 const SummaryAccess& second, const LoopNest& second_loops, RoundCase how) const {
  budget_.spend(2);
  const FencePlace place(fence.loops, first_loops, second_loops, how);
  if (place.follows_first(fence.precedes(first), fence.precedes(second))) {
    const bool ends_the_round =
        how.is_in_later_round && fence.in_every_round && fence.loops.size() == place.related_loops;
    if (ends_the_round || (place.with_first == fence.loops.size() && implies(first.guard, fence.guard))) return true;
  }
  return place.leads_second(fence.precedes(first), fence.precedes(second)) && place.with_second == fence.loops.size() &&
         implies(second.guard, fence.guard);
}

// The rounds of a loop without a fence bear on nothing, so they are left unrelated.
std::vector<RoundCase> Intervals::cases(const SummaryAccess& first, const SummaryAccess& second) const {
  const LoopNest first_loops = nest_of(plan_.kernel.summary, first.inner_loop);
  const LoopNest second_loops = nest_of(plan_.kernel.summary, second.inner_loop);
  budget_.spend(16 + fences_.size());
  size_t fenced = 0;
  for (const Fence& fence : fences_) fenced = std::max(fenced, common_depth(fence.loops, first_loops));
  fenced = std::min(fenced, common_depth(first_loops, second_loops));

  std::vector<RoundCase> found;
  if (&first <= &second) found.push_back({.shared_loops = fenced});
  for (size_t depth = fenced; depth-- > 0;) found.push_back({.shared_loops = depth, .is_in_later_round = true});
  std::erase_if(found, [&](RoundCase how) {
    return std::ranges::any_of(fences_, [&](const Fence& fence) {
      return always_separates(fence, first, first_loops, second, second_loops, how);
    });
  });
  return found;
}

// Of the many times that a barrier can be passed, this takes those that lie next to either access.
NodeId Intervals::may_be_unordered(PairGraph& graph, const Instance& first, const Instance& second,
                                   RoundCase how) const {
  const size_t shared = how.shared_loops;
  const NodeId next_round = how.is_in_later_round ? graph.plus(first.rounds[shared], 1) : kNoNode;
  NodeId unordered = how.is_in_later_round ? graph.less(first.rounds[shared], second.rounds[shared]) : PairGraph::kTrue;
  int room = kMostFencesInACondition;
  const auto rule_out = [&](NodeId passed) {
    unordered = graph.both(unordered, graph.invert(passed));
    --room;
  };

  for (const Fence& fence : fences_) {
    budget_.spend(4);
    if (room <= 0) break;
    const auto is_passed = [&](PairGraph::View view, size_t depth) {
      for (const uint32_t loop : std::span(fence.loops).subspan(depth))
        view = graph.in_round(view, loop, graph.constant(0));
      return graph.copy(view, fence.guard);
    };
    const auto is_passed_in = [&](const Instance& near, size_t depth, NodeId round) {
      return is_passed(graph.in_round(near.views[depth - 1], near.loops[depth - 1], round), depth);
    };
    // A round that the second work-item has left behind was a full one.
    const auto was_passed_in = [&](size_t depth, NodeId round) {
      return fence.in_every_round && fence.loops.size() == depth ? PairGraph::kTrue
                                                                 : is_passed_in(second, depth, round);
    };

    const FencePlace place(fence.loops, first.loops, second.loops, how);
    const bool precedes_first = fence.precedes(*first.access);
    const bool precedes_second = fence.precedes(*second.access);
    if (place.follows_first(precedes_first, precedes_second)) {
      rule_out(is_passed(first.views[place.with_first], place.with_first));
    }
    if (place.leads_second(precedes_first, precedes_second)) {
      rule_out(is_passed(second.views[place.with_second], place.with_second));
    }
    if (precedes_first && place.with_first > place.related_loops) {
      rule_out(is_passed_in(first, place.with_first, graph.plus(first.rounds[place.with_first - 1], 1)));
    }
    if (place.with_second > place.related_loops) {
      const NodeId round = second.rounds[place.with_second - 1];
      rule_out(
          graph.both(graph.less(graph.constant(0), round), was_passed_in(place.with_second, graph.plus(round, -1))));
    }
    if (how.is_in_later_round && place.with_second >= place.related_loops) {
      rule_out(
          graph.both(graph.less(next_round, second.rounds[shared]), was_passed_in(place.related_loops, next_round)));
    }
  }
  return unordered;
}

/// Goes through all the times that the second work-item can come to one fence between the two accesses.
class Intervals::Walk {
 public:
  struct End {
    const SummaryAccess& access;
    const Point& point;
  };

  Walk(const AccessSummary& summary, Concrete& concrete, const Fence& fence, End first, End second)
      : summary_(summary), concrete_(concrete), fence_(fence), first_(first), second_(second) {
    point_.position = second.point.position;
  }

  /// The flags say whether the rounds so far are those of the first access, and of the second.
  bool may_pass(bool at_first = true, bool at_second = true) {
    const size_t depth = point_.rounds.size();
    const SummaryLoop* loop = depth < fence_.loops.size() ? &summary_.loops[fence_.loops[depth]] : nullptr;
    const std::optional<uint64_t> from = loop != nullptr && at_first ? round_in(first_.point, *loop) : std::nullopt;
    const std::optional<uint64_t> to = loop != nullptr && at_second ? round_in(second_.point, *loop) : std::nullopt;
    if (at_first && !from && fence_.precedes(first_.access)) return false;
    if (at_second && !to && !fence_.precedes(second_.access)) return false;
    if (loop == nullptr) return value(fence_.guard) != 0;

    point_.rounds.emplace_back(loop->round, 0);
    for (uint64_t round = from.value_or(0); !to || round <= *to; ++round) {
      point_.rounds.back().second = round;
      const std::optional<Wide> begun = value(loop->begun);
      if (begun == 0) break;
      if (!begun || --rounds_left_ < 0 || may_pass(round == from, round == to)) return true;
    }
    point_.rounds.pop_back();
    return false;
  }

 private:
  static std::optional<uint64_t> round_in(const Point& point, const SummaryLoop& loop) {
    const auto found = std::ranges::find(point.rounds, loop.round, &std::pair<NodeId, uint64_t>::first);
    return found == point.rounds.end() ? std::nullopt : std::optional(found->second);
  }

  std::optional<Wide> value(NodeId node) {
    concrete_.move_to(point_);
    return concrete_.value(node);
  }

  const AccessSummary& summary_;
  Concrete& concrete_;
  const Fence& fence_;
  End first_;
  End second_;
  Point point_;
  int rounds_left_ = kMostRoundsWalked;
};

bool Intervals::may_be_ordered(Concrete& concrete, const SummaryAccess& first, const Point& first_point,
                               const SummaryAccess& second, const Point& second_point) const {
  return std::ranges::any_of(fences_, [&](const Fence& fence) {
    budget_.spend(8);
    return Walk(plan_.kernel.summary, concrete, fence, {first, first_point}, {second, second_point}).may_pass();
  });
}

}  // namespace clvet::proof
