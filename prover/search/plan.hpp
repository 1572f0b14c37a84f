// A plan holds what can be said of a summary before any launch.
#pragma once

#include <span>
#include <vector>

#include "common/kernel/kernel_info.hpp"
#include "common/kernel/step_budget.hpp"

namespace clvet::proof {

/// Describes the leaves that a node is computed from. The first two have a bit for each dimension.
struct Sources {
  uint8_t ids = 0;     // global, local and group ids
  uint8_t groups = 0;  // whatever depends on the work-group size
  bool data = false;
  bool rounds = false;
  bool launch = false;  // anything that tells two work-groups or two launches of one work-group size apart

  /// Says whether all work-items have one value, in every round of every loop.
  bool is_fixed() const { return ids == 0 && !data && !rounds; }

  Sources& operator|=(const Sources& other);
};

inline ObjectRef object_reached_by(const SummaryAccess& access) {
  const bool is_variable = access.target == SummaryAccess::Target::variable;
  return {is_variable ? ObjectRef::Kind::variable : ObjectRef::Kind::parameter, access.object};
}

/// Holds what a search needs to know of the nodes that it works on.
struct NodeTable {
  /// Works out the sources of the first node that has none yet.
  void add_sources();
  /// Says whether `part` is `whole` or one of the nodes it is computed from.
  bool feeds(NodeId part, NodeId whole, StepBudget& budget) const;

  std::span<const Node> nodes;
  std::vector<Sources> sources;  // by node
  unsigned grouped = 0;          // Context::begin says what these bits mean.
};

struct Plan : NodeTable {
  /// A summary that takes more than `steps` to plan is treated like one that failed.
  Plan(const ProgramInfo& program, const KernelInfo& kernel, int64_t steps);

  Sources sources_of_address(const SummaryAccess& access) const;
  /// Says whether an earlier round of a loop may have written what this access reads.
  bool reads_earlier_rounds(const SummaryAccess& access) const {
    return after_own_writes[&access - kernel.summary.accesses.data()];
  }
  /// Each new launch may evaluate the uniform nodes before its proof begins, if that is a small part of the budget.
  bool has_few_uniform_nodes() const;

  const ProgramInfo& program;
  const KernelInfo& kernel;
  bool is_usable = false;               // The table and all that follows are empty when this is false.
  std::vector<bool> after_own_writes;   // by access
  std::vector<NodeId> argument_leaves;  // the nodes whose values come from arguments
  bool counts_dimensions = false;       // the kernel adapts to the number of dimensions
  uint64_t widest_alignment = 1;        // that any access needs

  /// A uniform node has one value for all work-items and rounds, which follows from the range and the arguments.
  std::vector<NodeId> uniform;   // ascending
  std::vector<bool> is_uniform;  // by node

  /// These accesses go to the kernel's own arrays and depend on the work-group size alone. Most launches can skip them.
  std::vector<const SummaryAccess*> steady;
  std::vector<const SummaryAccess*> varying;  // These are all the other accesses.
};

}  // namespace clvet::proof
