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

/// The body runs once, with an opaque node in place of each scalar that changes. Afterwards those nodes are replaced
/// with closed forms in the number of the round.
class Loop {
 public:
  /// Turns the state before the loop into that at the start of a round.
  Loop(Graph& graph, State& state, LoopChanges& changes);

  /// Returns true if the round changed something new, in which case it has to be run again with a new Loop.
  bool learn_changes(const State& back_edge);
  /// Works out the closed forms. The rest may be called after this.
  void solve_for(const State& back_edge);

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
  };

  void generalise(State& state, uint32_t variable, uint64_t offset, const Change& change);
  void confine_to_exit(State& state);
  NodeId any_value_of(NodeId current);

  Graph& graph_;
  LoopChanges& changes_;
  NodeId round_;
  NodeId begun_;  // stands for the condition that the round is begun
  size_t outer_steps_;
  State head_;
  std::vector<Carried> carried_;
  Substitution inside_;
  Substitution after_;
};

}  // namespace clvet::compiler
