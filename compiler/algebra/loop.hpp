// Executes one round of a loop that stands for all of them.
#pragma once

#include <map>

#include "compiler/algebra/state.hpp"

namespace clvet::compiler {

/// Records what one loop has been seen to change, by variable and offset.
struct Change {
  bool number = false;
  bool object = false;  // a pointer moves to another object
  bool lost = false;    // nothing is known of it after a round
};
using LoopChanges = std::map<std::pair<uint32_t, uint64_t>, Change>;

/// These become AccessSummary::invariants.
using Invariants = std::vector<std::array<NodeId, 2>>;

/// The body runs once, with an opaque node in place of each scalar that changes. Afterwards those nodes are replaced
/// with closed forms in the number of the round.
class Loop {
 public:
  /// Turns the state before the loop into that at the start of a round.
  Loop(Graph& graph, State& state, LoopChanges& changes);

  /// Returns true if the round changed something new, in which case it has to be run again with a new Loop.
  bool learn_changes(const State& back_edge);
  /// Works out the closed forms. The rest may be called after this.
  void solve_for(const State& back_edge, Invariants& invariants);

  NodeId round() const { return round_; }
  bool runs_once() const { return runs_once_; }
  /// Gives the condition under which a work-item begins the round.
  NodeId round_is_begun() { return inside_(head_.guard()); }
  /// Rewrites a node that was built inside the loop.
  NodeId inside(NodeId node) { return inside_(node); }
  /// Rewrites what leaves the loop, which happens in its last round.
  void leave(State& state, Value& value);

 private:
  struct Carried {
    uint32_t variable;
    Scalar start;
    Scalar current;
    Scalar next;
    bool is_unsolved = false;
    NodeId confined = kNoNode;  // This stands for the variable while its invariant holds.
  };

  void generalise(State& state, uint32_t variable, uint64_t offset, const Change& change);
  void confine_to_exit(State& state);
  NodeId any_value_of(NodeId current);
  NodeId unsolved_form(Carried& scalar, uint32_t invariant);
  std::array<NodeId, 2> violations_of(const Carried& scalar, const State& back_edge);

  Graph& graph_;
  LoopChanges& changes_;
  NodeId round_;
  NodeId begun_;    // stands for the condition that the round is begun
  NodeId entered_;  // the guard of the loop itself
  size_t outer_steps_;
  bool runs_once_ = false;
  State head_;
  std::vector<Carried> carried_;
  Substitution inside_;
  Substitution after_;
};

}  // namespace clvet::compiler
