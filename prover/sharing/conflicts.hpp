// Compares the accesses to one object in pairs, to rule races out or to find one.
#pragma once

#include <functional>
#include <optional>

#include "prover/sharing/intervals.hpp"
#include "prover/sharing/shared_object.hpp"
#include "prover/verdict.hpp"

namespace clvet::proof {

/// Says whether some pair of accesses could be shown to race, whatever the launch.
bool could_have_witness(const Plan& plan, const SharedObject& object);

class Conflicts {
 public:
  /// `concrete` evaluates the summary's own nodes. The work-items of each group pass the same barriers.
  Conflicts(const Plan& plan, const Inputs& inputs, const SharedObject& object, PairGraph& graph, Concrete& concrete,
            StepBudget& budget);

  bool are_impossible();
  std::optional<Race> find_race();

 private:
  /// Describes one way in which two work-items could come to the same byte with no barrier between.
  struct Meeting {
    std::array<PairGraph::Item, 2> items;
    std::array<Instance, 2> sides;
    NodeId overlap;
    NodeId condition;
  };
  using Visitor = std::function<bool(const Meeting&)>;

  bool any_meeting(const SummaryAccess& a, const SummaryAccess& b, const Visitor& visit);
  bool any_meeting_in_a_group(const SummaryAccess& first, const SummaryAccess& second, const Visitor& visit);
  Meeting meeting_of(const SummaryAccess& first, const SummaryAccess& second,
                     const std::array<PairGraph::Item, 2>& items, NodeId are_apart, std::optional<RoundCase> how);
  NodeId stores_differ(const Meeting& meeting);
  NodeId is_in_first_rounds(const Meeting& meeting);
  std::optional<Race> find_race(bool in_first_rounds);
  std::optional<Race> confirm(const Meeting& meeting);

  const Plan& plan_;
  const Inputs& inputs_;
  const SharedObject& object_;
  PairGraph& graph_;
  Concrete& concrete_;
  StepBudget& budget_;
  const Intervals intervals_;
};

}  // namespace clvet::proof
