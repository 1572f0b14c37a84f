// Turns the guard of a barrier into the conditions under which a group diverges there.
#pragma once

#include <span>
#include <vector>

#include "compiler/algebra/graph.hpp"

namespace clvet::compiler {

struct GuardedCall {
  uint32_t call = 0;
  NodeId guard = kNoNode;
};

/// Leaves out the calls whose guards cannot differ within a group. Each of `uniform` is a node that is known to have
/// one value for the whole group, as is the data that it is computed from.
std::vector<SummaryBarrier> find_divergence(Graph& graph, std::span<const GuardedCall> calls,
                                            std::span<const NodeId> uniform);

}  // namespace clvet::compiler
