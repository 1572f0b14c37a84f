#include <algorithm>

#include <set>
#include "checks/device/wording.hpp"
#include "prover/cause/trial.hpp"

namespace clvet::checks::data_race {
namespace {

using twin_abi::Kind;

/// Says whether the node, or one that it is computed from, passes the test.
template <class Test>
bool has_node(const AccessSummary& summary, NodeId root, Test test) {
  std::vector<NodeId> open{root};
  std::set<NodeId> visited;
  while (!open.empty()) {
    const NodeId id = open.back();
    open.pop_back();
    if (id == kNoNode || !visited.insert(id).second) continue;
    const Node& node = summary.nodes[id];
    if (test(node)) return true;
    if (node.op != Op::iteration) open.insert(open.end(), node.operands.begin(), node.operands.end());
  }
  return false;
}

bool depends_on_work_item(const AccessSummary& summary, NodeId root) {
  return has_node(summary, root, [](const Node& node) { return node.op == Op::global_id || node.op == Op::local_id; });
}

/// A test such as `i < n` turns only spare work-items away, but `id == 0` picks one.
bool selects_work_item(const AccessSummary& summary, NodeId guard) {
  return has_node(summary, guard, [&](const Node& node) {
    const auto is_own = [&](NodeId operand) { return depends_on_work_item(summary, operand); };
    return node.op == Op::local_id || (node.op == Op::equal && std::ranges::any_of(node.operands, is_own));
  });
}

/// Says whether every work-item starts by setting a __local variable for itself, and none uses its id to find a part.
bool is_used_as_private(const TwinObserved& seen) {
  const KernelInfo& kernel = seen.launch.info();
  const AccessSummary& summary = kernel.summary;
  if (seen.object().kind == ObjectRef::Kind::unknown || !device::is_in_local_memory(seen) || !summary.failure.empty())
    return false;
  const AccessSite* first = nullptr;
  for (const SummaryAccess& access : summary.accesses) {
    if (proof::object_reached_by(access) != seen.object()) continue;
    const AccessSite& site = seen.launch.access(access.site);
    if (first == nullptr) first = &site;
    // These are the signs of a variable that the group shares on purpose.
    const bool is_common_sum = site.atomic || (site.reads && site.writes && kernel.waits_for_group);
    if (is_common_sum || depends_on_work_item(summary, access.offset) || selects_work_item(summary, access.guard))
      return false;
  }
  return first != nullptr && !first->reads && first->width != 0;
}

void advise_on_order(Finding& finding, const TwinObserved& seen, const ConflictingAccess& conflict) {
  const AccessSite& mine = device::site_at(seen, seen.what.slot);
  const AccessSite& theirs = device::site_at(seen, conflict.slot);
  const bool is_local = device::is_in_local_memory(seen);
  const char* fence = is_local ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
  const uint32_t fences = seen.twin.barrier_fences;
  if (mine.atomic && theirs.atomic) {
    finding.detail("an atomic whose scope is the work-group is not atomic for other work-groups")
        .advise("give both atomics memory_scope_device");
  } else if (is_used_as_private(seen)) {
    finding.detail("every work-item uses {} as its own, but a group has only one", device::object_name(seen))
        .advise("make {} private: declare it in the kernel without __local", device::object_name(seen));
  } else if (conflict.needs_smaller_groups) {
    finding.detail("barrier() holds only the work-items of one work-group, and does not reach across groups")
        .advise("split the kernel in two at the barrier, or pass a local size that puts both work-items in one group");
  } else if (mine.width == 0 && conflict.same_group) {
    finding.detail("an async copy does not wait for the group's earlier accesses")
        .advise("put barrier({}) before the copy", fence);
  } else if (conflict.slot == seen.what.slot && mine.reads) {
    finding.advise("give each work-item a place of its own, or update the shared one with an atomic function");
  } else if (conflict.slot == seen.what.slot) {
    finding.advise("check the index: each work-item needs a place of its own");
  } else if (!conflict.same_group && fences != 0) {
    finding.detail("barrier() holds only the work-items of one work-group, and does not reach across groups")
        .advise("split the kernel in two at the barrier; the end of a launch is what orders all work-groups");
  } else if (mine.atomic != theirs.atomic) {
    finding.advise(
        "while some work-items use atomics on a place, all must; set it up before a barrier or in an earlier launch");
  } else if (!conflict.same_group) {
    finding.advise("work-groups run in any order: write to a second buffer, or use two launches");
  } else if (fences != 0 && (fences & (is_local ? twin_abi::kLocalFence : twin_abi::kGlobalFence)) == 0) {
    finding.advise("no barrier in this kernel has {}, so none orders {} memory", fence, is_local ? "local" : "global");
  } else {
    finding.advise("put barrier({}) between the two accesses, where every work-item reaches it", fence);
  }
}

void on_observed(const TwinObserved& seen, const State&, Findings& out) {
  if (!seen.conflict) return;
  const ConflictingAccess& conflict = *seen.conflict;
  if (conflict.slot >= seen.twin.slots.size()) return;

  // Either side of a race may notice it. The sides are ordered by slot, so that both give the same finding.
  struct Side {
    uint32_t slot;
    std::string who;
  };
  std::array<Side, 2> sides{
      Side{conflict.slot, conflict.work_item ? device::work_item_text(*conflict.work_item, seen.launch)
                                             : "a work-item of another group"},
      Side{seen.what.slot, device::work_item_text(seen.what.work_item, seen.launch)}};
  for (Side& side : sides) {
    if (device::site_at(seen, side.slot).width == 0) side.who = "the async copy of a group";
  }
  if (sides[0].slot > sides[1].slot) std::swap(sides[0], sides[1]);
  const AccessSite& first = device::site_at(seen, sides[0].slot);
  const AccessSite& second = device::site_at(seen, sides[1].slot);

  Finding& finding = out.add("kernel '{}' has a data race on {}", *seen.launch.kernel->name, device::object_name(seen));
  device::locate(finding, seen, first.span, fmt::format("{} by {}", device::access_noun(first), sides[0].who));
  device::locate(finding, seen, second.span, fmt::format("{} by {}", device::access_noun(second), sides[1].who));
  device::describe_object(finding, seen)
      .detail("at byte {}, the {} by {} (", device::offset_in_object(seen), device::access_noun(first), sides[0].who)
      .cite(first.span, fmt::format(") and the {} by {} (", device::access_noun(second), sides[1].who))
      .cite(second.span, ") can come in either order")
      .shares_cause(fmt::format("race {} {}", *seen.launch.kernel->name, device::object_name(seen)));
  if (conflict.needs_smaller_groups) {
    finding.detail("the local size is NULL: this driver put the two in one work-group, but another may part them");
  } else {
    finding.detail("the two are in {}", conflict.same_group ? "one work-group" : "different work-groups");
  }

  if (seen.what.kind == Kind::same_value_race) {
    finding.as(Severity::note).detail("both store the same value, which works on every known device");
  } else if (seen.what.kind == Kind::synchronized_race) {
    finding.as(Severity::note)
        .detail("the result of an atomic stands between them, so a lock, a ticket or a flag may order them");
  } else {
    finding.rule("when two work-items touch the same bytes and one writes, a barrier or atomics must order them");
    advise_on_order(finding, seen, conflict);
  }
  finding.distinguish(fmt::format("{}:{} {}", second.span.line, second.span.column, name_of(finding.severity)));
}

}  // namespace

void listen(Listener& listener) { listener.on(on_observed); }

}  // namespace clvet::checks::data_race
