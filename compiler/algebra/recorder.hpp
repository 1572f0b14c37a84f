// Collects accesses while a kernel is executed, and packs them into its summary.
#pragma once

#include <vector>

#include "common/kernel/kernel_info.hpp"
#include "compiler/algebra/graph.hpp"
#include "compiler/algebra/loop.hpp"

namespace clvet::compiler {

/// An object is something that a pointer can point into.
struct MemoryObject {
  SummaryAccess::Target target = SummaryAccess::Target::unknown;
  uint32_t index = 0;
  uint32_t alignment = 1;
  uint64_t size = 0;  // Only a variable has this.
  bool is_private = false;
  bool is_exposed = false;   // its address may be held in a pointer
  bool is_unstable = false;  // its contents depend on the order of evaluation, so they are not followed
};

/// The object of this access is still a node, whose value is an index into the list of objects.
struct RecordedAccess {
  SummaryAccess access;  // This describes the access as if its object were unknown.
  NodeId object;
  uint32_t alignment;              // The access needs this alignment.
  NodeId contents = kNoNode;       // the first number that it moves, if that is followed
  std::vector<NamedValue> values;  // the integers that it loads, and for an explanation the variables of its index
};

/// Lists the objects that a node can name.
struct ObjectChoices {
  std::vector<uint32_t> known;
  bool others = false;
};
ObjectChoices choices_of(const Graph& graph, NodeId object);

/// Sets `numeric` on the accesses that move numbers and not merely bits.
void mark_numeric(const Graph& graph, std::vector<RecordedAccess>& accesses, const std::vector<AccessSite>& sites);

/// Keeps only the nodes and invariants that the accesses and barriers need, and leaves out private accesses that no
/// launch can make unsafe. `summary` brings all but the nodes, the accesses and the invariants.
AccessSummary pack(Graph& graph, const std::vector<RecordedAccess>& accesses, const std::vector<MemoryObject>& objects,
                   AccessSummary summary, const Invariants& invariants, bool keeps_notes);

}  // namespace clvet::compiler
