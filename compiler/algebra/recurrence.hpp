// Finds closed forms for what changes from one round of a loop to the next.
#pragma once

#include <map>

#include "compiler/algebra/graph.hpp"

namespace clvet::compiler {

/// Describes a variable that starts as `start`, is the opaque node `current` in some round, and is `next` in the one
/// after.
struct Recurrence {
  NodeId start;
  NodeId current;
  NodeId next;
};

/// Maps a condition to the number of earlier rounds in which it held. Variables that step under one condition share
/// this unknown, and so keep in step with each other.
using RoundCounts = std::map<NodeId, NodeId>;

/// Gives the variable's value in round `round`, or `current` if that has no closed form. All that varies in the loop is
/// numbered after `round`.
NodeId solve(Graph& graph, const Recurrence& recurrence, NodeId round, RoundCounts& counts);

struct TripCount {
  NodeId limit;  // no later round is begun
  NodeId exact;  // the condition under which round `limit` is begun
};

/// Counts the rounds of a loop that begins another round while `goes_on` holds.
TripCount count_trips(Graph& graph, NodeId goes_on, NodeId round);

}  // namespace clvet::compiler
