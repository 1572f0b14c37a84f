// Decides when two accesses by work-items of one group fall between the same two barriers. All of this holds only if
// the whole group passes the same barriers, so that either work-item can be asked about each.
#pragma once

#include <vector>

#include "prover/sharing/pair_graph.hpp"

namespace clvet::proof {

/// Describes how the rounds of two accesses relate. Both are in the same rounds of the outermost loops around them.
struct RoundCase {
  size_t shared_loops = 0;
  /// With this set, the second is in a later round of the next loop. Otherwise it is later in the program.
  bool is_in_later_round = false;
};

/// Describes one execution of an access.
struct Instance {
  const SummaryAccess* access = nullptr;
  LoopNest loops;
  std::vector<NodeId> rounds;          // of each of those loops
  std::vector<PairGraph::View> views;  // for each depth, from outside all loops to inside all
};

/// Puts a work-item in its side's rounds of the access's loops, but in those of side 0 for the first `shared_loops`.
Instance instance_of(PairGraph& graph, const AccessSummary& summary, const SummaryAccess& access,
                     const PairGraph::Item& item, uint32_t side, size_t shared_loops);

/// Knows the fences of either local or global memory.
class Intervals {
 public:
  Intervals(const Plan& plan, bool is_local, StepBudget& budget);

  bool has_fences() const { return !fences_.empty(); }

  /// Lists the ways in which `second` can follow `first`, less those in which a barrier always comes between.
  std::vector<RoundCase> cases(const SummaryAccess& first, const SummaryAccess& second) const;
  /// Gives a condition that holds whenever no barrier comes between the two. It may hold more often.
  NodeId may_be_unordered(PairGraph& graph, const Instance& first, const Instance& second, RoundCase how) const;
  /// Says whether a barrier might come after the first and before the second. The points give their rounds.
  bool may_be_ordered(Concrete& concrete, const SummaryAccess& first, const Point& first_point,
                      const SummaryAccess& second, const Point& second_point) const;

 private:
  struct Fence {
    bool precedes(const SummaryAccess& access) const { return number < access.fences_before; }

    uint32_t number;
    NodeId guard;
    LoopNest loops;
    bool in_every_round;
  };
  class Walk;

  bool implies(NodeId guard, NodeId outer_guard) const;
  bool always_separates(const Fence& fence, const SummaryAccess& first, const LoopNest& first_loops,
                        const SummaryAccess& second, const LoopNest& second_loops, RoundCase how) const;

  const Plan& plan_;
  StepBudget& budget_;
  std::vector<Fence> fences_;
};

}  // namespace clvet::proof
