#include "prover/search/plan.hpp"

#include <algorithm>

namespace clvet::proof {
namespace {

// These pay for the plan, and for the tables by node that the keys and the contexts keep.
constexpr int64_t kStepsPerNode = 24;
constexpr int64_t kStepsPerAccess = 16;
constexpr size_t kMostUniformNodes = 8192;

bool is_uniform_leaf(Op op) { return op < Op::opaque || (op >= Op::global_size && op <= Op::dimensions); }

Sources sources_of_leaf(const Node& leaf) {
  const auto dimension = static_cast<uint8_t>(1U << leaf.index % 3);
  switch (leaf.op) {
    case Op::constant:
      return {};
    case Op::opaque:
      return {.data = true};
    case Op::iteration:
      return {.rounds = true};
    case Op::global_id:
      return {.ids = dimension, .launch = true};
    case Op::local_id:
      return {.ids = dimension, .groups = dimension};
    case Op::group_id:
      return {.ids = dimension, .groups = dimension, .launch = true};
    case Op::local_size:
    case Op::enqueued_local_size:
      return {.groups = dimension};
    case Op::group_count:
      return {.groups = dimension, .launch = true};
    default:
      return {.launch = true};
  }
}

// A write that only ever follows a read of the same place leaves that read the first. Once the steps are
// used up, any later write in the loop counts.
std::vector<bool> find_reads_after_own_writes(std::span<const SummaryAccess> accesses, std::span<const Node> nodes,
                                              int64_t steps) {
  using Target = SummaryAccess::Target;
  const auto follows = [&](const SummaryAccess& write, const SummaryAccess& read) {
    NodeId guard = write.guard;
    if (write.offset != read.offset || write.end != read.end) return false;
    for (; guard != read.guard && nodes[guard].op == Op::both; --steps) guard = nodes[guard].operands[0];
    return guard == read.guard;
  };
  std::vector<bool> found(accesses.size());
  std::vector<const SummaryAccess*> later_writes;
  for (size_t i = accesses.size(); i-- > 0;) {
    const SummaryAccess& access = accesses[i];
    if (!later_writes.empty() && later_writes.back()->loop != access.loop) later_writes.clear();
    if (access.loop == 0 || access.target == Target::variable) continue;
    found[i] = access.reads && std::ranges::any_of(later_writes, [&](const SummaryAccess* write) {
                 return --steps < 0 || write->target == Target::unknown ||
                        (write->object == access.object && !follows(*write, access));
               });
    if (access.writes) later_writes.push_back(&access);
  }
  return found;
}

}  // namespace

Sources& Sources::operator|=(const Sources& other) {
  ids |= other.ids;
  groups |= other.groups;
  data |= other.data;
  rounds |= other.rounds;
  launch |= other.launch;
  return *this;
}

void NodeTable::add_sources() {
  const Node& node = nodes[sources.size()];
  Sources from = node.op < Op::convert ? sources_of_leaf(node) : Sources{};
  for (const NodeId operand : node.operands) {
    if (operand != kNoNode) from |= sources[operand];
  }
  grouped |= from.groups;
  sources.push_back(from);
}

Plan::Plan(const ProgramInfo& program, const KernelInfo& kernel, int64_t steps) : program(program), kernel(kernel) {
  const AccessSummary& summary = kernel.summary;
  steps -= kStepsPerNode * std::ssize(summary.nodes) + kStepsPerAccess * std::ssize(summary.accesses);
  is_usable = summary.failure.empty() && steps >= 0;
  if (!is_usable) return;
  nodes = summary.nodes;
  after_own_writes = find_reads_after_own_writes(summary.accesses, nodes, steps / 8);
  sources.reserve(nodes.size());
  for (const Node& node : nodes) {
    if (node.op >= Op::argument && node.op <= Op::image_extent) argument_leaves.push_back(sources.size());
    counts_dimensions |= node.op == Op::dimensions;
    const auto stays_uniform = [&](NodeId operand) { return operand == kNoNode || is_uniform[operand]; };
    is_uniform.push_back(node.op < Op::convert ? is_uniform_leaf(node.op)
                                               : std::ranges::all_of(node.operands, stays_uniform));
    if (is_uniform.back()) uniform.push_back(sources.size());
    add_sources();
  }
  for (const SummaryAccess& access : kernel.summary.accesses) {
    const bool is_steady = access.target == SummaryAccess::Target::variable && !sources[access.guard].launch &&
                           !sources_of_address(access).launch;
    (is_steady ? steady : varying).push_back(&access);
    widest_alignment = std::max<uint64_t>(widest_alignment, program.sites[access.site].alignment);
  }
}

bool Plan::has_few_uniform_nodes() const { return uniform.size() <= kMostUniformNodes; }

Sources Plan::sources_of_address(const SummaryAccess& access) const {
  Sources from;
  for (const NodeId node : {access.end, access.coordinates[0], access.coordinates[1], access.coordinates[2]}) {
    if (node != kNoNode) from |= sources[node];
  }
  return from;
}

bool NodeTable::feeds(NodeId part, NodeId whole, StepBudget& budget) const {
  if (whole == kNoNode || part > whole) return false;
  budget.spend(16 + (whole - part) / 256);
  std::vector<bool> seen(whole - part + 1);
  std::vector<NodeId> pending{whole};
  while (!pending.empty()) {
    const NodeId node = pending.back();
    pending.pop_back();
    budget.spend(2);
    if (node == part) return true;
    for (const NodeId operand : nodes[node].operands) {
      if (operand == kNoNode || operand < part || seen[operand - part]) continue;
      seen[operand - part] = true;
      pending.push_back(operand);
    }
  }
  return false;
}

}  // namespace clvet::proof
