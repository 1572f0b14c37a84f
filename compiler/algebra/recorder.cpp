#include "compiler/algebra/recorder.hpp"

#include <array>
#include <set>
#include <utility>

namespace clvet::compiler {
namespace {

using Target = SummaryAccess::Target;

bool is_always_safe(const Graph& graph, const RecordedAccess& recorded, const MemoryObject& object) {
  const std::optional<Wide> offset = object.is_private ? graph.known(recorded.access.offset) : std::nullopt;
  return offset && *offset >= 0 && recorded.access.inner_indices.empty() &&
         graph.range(recorded.access.end).high <= object.size && recorded.alignment <= object.alignment &&
         *offset % recorded.alignment == 0;
}

/// Gives one access for each object that the pointer can point into.
std::vector<SummaryAccess> resolve(Graph& graph, const RecordedAccess& recorded,
                                   const std::vector<MemoryObject>& objects) {
  std::vector<SummaryAccess> resolved;
  const ObjectChoices choices = choices_of(graph, recorded.object);
  NodeId is_unknown = choices.others ? Graph::kTrue : Graph::kFalse;
  for (const uint32_t number : choices.known) {
    const MemoryObject& object = objects[number];
    const NodeId is_this = graph.equal(recorded.object, graph.constant(number));
    if (object.target == Target::unknown) {
      is_unknown = graph.either(is_unknown, is_this);
    } else if (!is_always_safe(graph, recorded, object)) {
      SummaryAccess& access = resolved.emplace_back(recorded.access);
      access.guard = graph.both(access.guard, is_this);
      access.target = object.target;
      access.object = object.index;
      access.object_alignment = object.alignment;
    }
  }
  const SummaryAccess& access = recorded.access;
  resolved.push_back({.site = access.site,
                      .object = access.object,
                      .reads = access.reads,
                      .writes = access.writes,
                      .loop = access.loop,
                      .guard = graph.both(access.guard, is_unknown)});
  return resolved;
}

/// Gives for each node the site of a load that it is computed from, or kNoSite. The test of a choice does not count.
std::vector<uint32_t> loads_behind_nodes(const Graph& graph, const std::vector<RecordedAccess>& accesses) {
  std::vector<uint32_t> sites(graph.size(), kNoSite);
  for (const RecordedAccess& recorded : accesses) {
    for (const NamedValue& value : recorded.values) {
      if (value.name.empty() && sites[value.node] == kNoSite) sites[value.node] = recorded.access.site;
    }
  }
  for (NodeId node = 0; node < graph.size(); ++node) {
    for (const NodeId operand : std::span(graph[node].operands).subspan(graph[node].op == Op::select ? 1 : 0)) {
      if (operand != kNoNode && sites[node] == kNoSite) sites[node] = sites[operand];
    }
  }
  return sites;
}

/// Gives all that tells two ways of executing a site apart.
std::vector<uint32_t> identity_of(const SummaryAccess& access) {
  std::vector<uint32_t> identity{access.site, static_cast<uint32_t>(access.target), access.object, access.fences_before,
                                 access.inner_loop};
  SummaryAccess::each_node(access, [&](NodeId node) { identity.push_back(node); });
  return identity;
}

std::vector<bool> find_needed_nodes(const Graph& graph, const AccessSummary& summary, const Invariants& invariants) {
  std::vector<bool> needed(graph.size());
  std::vector<NodeId> pending;
  AccessSummary::each_root(summary, [&](NodeId node) { pending.push_back(node); });
  while (!pending.empty()) {
    const NodeId node = pending.back();
    pending.pop_back();
    if (node == kNoNode || needed[node]) continue;
    needed[node] = true;
    const Node& n = graph[node];
    pending.insert(pending.end(), n.operands.begin(), n.operands.end());
    if (n.op == Op::invariant) pending.insert(pending.end(), invariants[n.index].begin(), invariants[n.index].end());
  }
  return needed;
}

// A risk must not make a verdict depend on another argument, and one that rests on other data cannot be ruled out.
void drop_costly_risks(const Graph& graph, const Invariants& invariants, AccessSummary& summary) {
  const std::array lists{&summary.overflows, &summary.zero_divisors};
  std::array risks{std::exchange(summary.overflows, {}), std::exchange(summary.zero_divisors, {})};
  const std::vector<bool> needed = find_needed_nodes(graph, summary, invariants);
  for (size_t kind = 0; kind < lists.size(); ++kind) {
    const std::vector<bool> wanted = find_needed_nodes(graph, {.overflows = risks[kind]}, invariants);
    const auto is_new_input = [&](NodeId node) {
      const Op op = graph[node].op;
      const bool is_input = (op >= Op::argument && op <= Op::opaque) || op == Op::invariant || op == Op::dimensions;
      return is_input && wanted[node] && !needed[node];
    };
    bool is_cheap = risks[kind].is_listed;
    for (NodeId node = 0; node < graph.size() && is_cheap; ++node) is_cheap = !is_new_input(node);
    if (is_cheap) *lists[kind] = std::move(risks[kind]);
  }
}

void keep_needed_nodes(const Graph& graph, const Invariants& invariants, AccessSummary& summary) {
  const std::vector<bool> needed = find_needed_nodes(graph, summary, invariants);
  std::vector<NodeId> renumbered(graph.size(), kNoNode);
  for (NodeId node = 0; node < graph.size(); ++node) {
    if (!needed[node]) continue;
    renumbered[node] = static_cast<NodeId>(summary.nodes.size());
    Node& kept = summary.nodes.emplace_back(graph[node]);
    for (NodeId& operand : kept.operands) {
      if (operand != kNoNode) operand = renumbered[operand];
    }
    if (kept.op != Op::invariant) continue;
    summary.invariants.push_back(invariants[kept.index]);
    kept.index = summary.invariants.size() - 1;
  }
  AccessSummary::each_root(summary, [&](NodeId& node) { node = renumbered[node]; });
}

}  // namespace

ObjectChoices choices_of(const Graph& graph, NodeId object) {
  ObjectChoices choices;
  std::set<NodeId> seen;
  std::vector<NodeId> pending{object};
  while (!pending.empty()) {
    const NodeId node = pending.back();
    pending.pop_back();
    graph.spend(8);
    if (!seen.insert(node).second) continue;
    if (const std::optional<Wide> number = graph.known(node)) {
      choices.known.push_back(static_cast<uint32_t>(*number));
    } else if (graph[node].op == Op::select) {
      pending.insert(pending.end(), {graph[node].operands[2], graph[node].operands[1]});
    } else {
      choices.others = true;
    }
  }
  return choices;
}

void mark_numeric(const Graph& graph, std::vector<RecordedAccess>& accesses, const std::vector<AccessSite>& sites) {
  const auto computes = [](const Node& n) {
    return (n.op >= Op::add && n.op <= Op::remainder) || n.overflow == Overflow::rounds;
  };
  std::vector<bool> computed_with(graph.size());
  std::vector<bool> taken_apart(graph.size());
  for (NodeId node = graph.size(); node-- > 0;) {
    const Node& n = graph[node];
    for (const NodeId operand : n.operands) {
      if (operand == kNoNode) continue;
      if (computes(n) || (n.op == Op::convert && computed_with[node])) computed_with[operand] = true;
      if ((n.op >= Op::shift_left && n.op <= Op::bit_xor) || (n.op == Op::convert && taken_apart[node]))
        taken_apart[operand] = true;
    }
  }
  for (auto& [access, object, alignment, contents, values] : accesses) {
    const NumberKind number = sites[access.site].type.number;
    if (number == NumberKind::other || access.only_copies || access.offset == kNoNode) continue;
    if (number == NumberKind::floating) {
      // Zero suits every type, and an argument that is merely stored may well be zero.
      access.numeric = contents != Graph::kFalse && (contents == kNoNode || graph[contents].op != Op::argument);
    } else if (contents != kNoNode && access.writes) {
      const Node& n = graph[graph[contents].op == Op::convert ? graph[contents].operands[0] : contents];
      access.numeric = computes(n) || (n.op >= Op::global_id && n.op <= Op::group_id);
    } else if (contents != kNoNode) {
      access.numeric = computed_with[contents] && !taken_apart[contents];
    }
  }
}

AccessSummary pack(Graph& graph, const std::vector<RecordedAccess>& accesses, const std::vector<MemoryObject>& objects,
                   AccessSummary summary, const Invariants& invariants, bool keeps_notes) {
  summary.failure.clear();
  const std::vector<uint32_t> sources = loads_behind_nodes(graph, accesses);
  const auto source_of = [&](NodeId node) { return node < sources.size() ? sources[node] : kNoSite; };
  std::set<std::vector<uint32_t>> seen;
  for (const RecordedAccess& recorded : accesses) {
    for (const SummaryAccess& a : resolve(graph, recorded, objects)) {
      if (a.guard == Graph::kFalse) continue;
      if (seen.insert(identity_of(a)).second) {
        summary.accesses.push_back(a);
        summary.accesses.back().index_source = std::min({source_of(a.offset), source_of(a.coordinates[0]),
                                                         source_of(a.coordinates[1]), source_of(a.coordinates[2])});
        if (keeps_notes) summary.notes.push_back(recorded.values);
      }
    }
  }
  drop_costly_risks(graph, invariants, summary);
  keep_needed_nodes(graph, invariants, summary);
  return summary;
}

}  // namespace clvet::compiler
