// Looks for a work-item that meets a goal, or shows that there is none, by splitting a launch into cases.
#pragma once

#include "prover/linear/context.hpp"
#include "prover/search/concrete.hpp"
#include "prover/search/plan.hpp"

namespace clvet::proof {

/// A goal is met where the guard holds and `node` has the property that is sought.
struct Goal {
  enum class Kind : uint8_t {
    reachable,  // Only the guard has to hold. A `node` lets the search split on the data behind it.
    above,      // node > bound
    below,      // node < bound
    off_grid,   // (node + bound) % grid != 0
    /// This and the next test the result before it is fitted to its type. `user` must need the node.
    result_above,
    result_below,
  };

  Kind kind = Kind::reachable;
  NodeId guard = kNoNode;  // absent when it always holds
  NodeId node = kNoNode;
  Wide bound = 0;
  Wide grid = 1;
  NodeId user = kNoNode;
};

enum class Outcome : uint8_t { impossible, found, unknown };

class Search {
 public:
  Search(const NodeTable& table, StepBudget& budget)
      : table_(table), budget_(budget), context_(table.nodes, budget), concrete_(table.nodes, budget) {}

  /// Must be called once nodes have been added to the table.
  void take_new_nodes();

  /// Starts a launch. Splitting into cases will leave part of the budget, so that the easy accesses can be settled.
  void begin(const Inputs& inputs);

  /// Looks at no more than `cases` cases. After `found`, `witness()` stands at a work-item that meets the goal.
  Outcome run(const Goal& goal, int cases);
  /// Tries the lowest work-item that the goal allows in a context that has assumed its guard. Splits nothing.
  bool probe(Context& context, const Goal& goal);
  /// Counts how many work-items meet any of the goals, which share a guard, if few enough could for each to be tried.
  std::optional<uint64_t> count(std::span<const Goal> goals);

  bool has_split() const { return has_split_; }
  /// Says whether a search of this launch was cut short to save the budget.
  bool ran_short() const { return ran_short_; }
  Concrete& witness() { return concrete_; }
  /// The caller may use this context between two runs.
  Context& spare_context() { return context_; }

 private:
  bool may_split();
  Outcome explore(const Goal& goal);
  std::optional<bool> try_lowest(Context& context, const Goal& goal);
  std::optional<bool> meets(const Goal& goal);
  Linear choose_split(const Goal& goal, const Linear& subject, bool may_bisect);
  Linear bisect_variable(const Region::AtomSet& related);

  const NodeTable& table_;
  StepBudget& budget_;
  const Inputs* inputs_ = nullptr;
  Context context_;
  Concrete concrete_;
  Point point_;
  int64_t reserved_steps_ = 0;
  int cases_ = 0;
  bool has_split_ = false;  // Each launch resets this and the next.
  bool ran_short_ = false;
};

}  // namespace clvet::proof
