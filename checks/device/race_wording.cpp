#include "checks/device/race_wording.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "checks/device/wording.hpp"
#include "checks/kernels/launch_wording.hpp"
#include "prover/search/plan.hpp"

namespace clvet::checks::device {
namespace {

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
bool is_used_as_private(const Launch& launch, ObjectRef object) {
  const KernelInfo& kernel = launch.info();
  const AccessSummary& summary = kernel.summary;
  if (object.kind == ObjectRef::Kind::unknown || !is_in_local_memory(launch, object) || !summary.failure.empty())
    return false;
  const AccessSite* first = nullptr;
  for (const SummaryAccess& access : summary.accesses) {
    if (proof::object_reached_by(access) != object) continue;
    const AccessSite& site = launch.access(access.site);
    if (first == nullptr) first = &site;
    // These are the signs of a variable that the group shares on purpose.
    const bool is_common_sum = site.atomic || (site.reads && site.writes && kernel.waits_for_group);
    if (is_common_sum || depends_on_work_item(summary, access.offset) || selects_work_item(summary, access.guard))
      return false;
  }
  return first != nullptr && !first->reads && first->width != 0;
}

void advise_on_order(Finding& finding, const Launch& launch, const RaceFacts& race) {
  const ObjectRef object = race.object;
  const AccessSite& mine = launch.access(race.later.site);
  const AccessSite& theirs = launch.access(race.earlier.site);
  const bool same_group = race.same_group.value_or(false);
  const bool is_local = is_in_local_memory(launch, object);
  const char* fence = is_local ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
  const uint32_t fences = race.fences;
  if (mine.atomic && theirs.atomic) {
    finding.detail("an atomic whose scope is the work-group is not atomic for other work-groups")
        .advise("give both atomics memory_scope_device");
  } else if (is_used_as_private(launch, object)) {
    finding.detail("every work-item uses {} as its own, but a group has only one", object_name(launch, object))
        .advise("make {} private: declare it in the kernel without __local", object_name(launch, object));
  } else if (race.needs_smaller_groups) {
    finding.detail("barrier() holds only the work-items of one work-group, and does not reach across groups")
        .advise("split the kernel in two at the barrier, or pass a local size that puts both work-items in one group");
  } else if (mine.width == 0 && same_group) {
    finding.detail("an async copy does not wait for the group's earlier accesses")
        .advise("put barrier({}) before the copy", fence);
  } else if (race.earlier.site == race.later.site && mine.reads) {
    finding.advise("give each work-item a place of its own, or update the shared one with an atomic function");
  } else if (race.earlier.site == race.later.site) {
    finding.advise("check the index: each work-item needs a place of its own");
  } else if (!same_group && fences != 0) {
    finding.detail("barrier() holds only the work-items of one work-group, and does not reach across groups")
        .advise("split the kernel in two at the barrier; the end of a launch is what orders all work-groups");
  } else if (mine.atomic != theirs.atomic) {
    finding.advise(
        "while some work-items use atomics on a place, all must; set it up before a barrier or in an earlier launch");
  } else if (!same_group) {
    finding.advise("work-groups run in any order: write to a second buffer, or use two launches");
  } else if (lacks_only_the_fence(launch, race)) {
    finding.advise("no barrier in this kernel has {}, so none orders {} memory", fence, is_local ? "local" : "global");
  } else {
    finding.advise("put barrier({}) between the two accesses, where every work-item reaches it", fence);
  }
}

void name_element(Finding& finding, const Launch& launch, const RaceFacts& race) {
  if (race.object.kind == ObjectRef::Kind::unknown) return;
  const bool is_variable = race.object.kind == ObjectRef::Kind::variable;
  const TypeInfo& element = is_variable ? launch.program_info().variables[race.object.index].element
                                        : launch.parameter(race.object.index).type;
  if (element.size == 0 || race.offset < 0) return;
  finding.detail("that byte is in element {} of {}", static_cast<uint64_t>(race.offset) / element.size,
                 object_name(launch, race.object));
}

}  // namespace

bool lacks_only_the_fence(const Launch& launch, const RaceFacts& race) {
  const uint32_t needed = is_in_local_memory(launch, race.object) ? twin_abi::kLocalFence : twin_abi::kGlobalFence;
  const bool is_one_statement = race.earlier.site == race.later.site;
  return race.same_group.value_or(false) && !is_one_statement && race.fences != 0 && (race.fences & needed) == 0;
}

Finding& report_race(const Launch& launch, const RaceFacts& race, Findings& out) {
  std::array sides{race.earlier, race.later};
  if (race.shows_later_first) std::swap(sides[0], sides[1]);
  const AccessSite& first = launch.access(sides[0].site);
  const AccessSite& second = launch.access(sides[1].site);
  const std::string name = object_name(launch, race.object);

  Finding& finding = out.add("kernel '{}' has a data race on {}", *launch.kernel->name, name);
  checks::locate(finding, launch, first.span, fmt::format("{} by {}", access_noun(first), sides[0].who), race.evidence);
  checks::locate(finding, launch, second.span, fmt::format("{} by {}", access_noun(second), sides[1].who),
                 race.evidence);
  describe_object(finding, launch, race.object)
      .detail("at byte {}, the {} by {} (", race.offset, access_noun(first), sides[0].who)
      .cite(first.span, fmt::format(") and the {} by {} (", access_noun(second), sides[1].who))
      .cite(second.span, ") can come in either order")
      .shares_cause(fmt::format("race {} {}", *launch.kernel->name, name));
  name_element(finding, launch, race);
  if (race.needs_smaller_groups) {
    finding.detail("the local size is NULL: this driver put the two in one work-group, but another may part them");
  } else if (race.same_group) {
    finding.detail("the two are in {}", *race.same_group ? "one work-group" : "different work-groups");
  }

  if (race.kind == twin_abi::Kind::same_value_race) {
    finding.as(Severity::note).detail("both store the same value, which works on every known device");
  } else if (race.kind == twin_abi::Kind::synchronized_race) {
    finding.as(Severity::note)
        .detail("the result of an atomic stands between them, so a lock, a ticket or a flag may order them");
  } else {
    finding.rule("when two work-items touch the same bytes and one writes, a barrier or atomics must order them");
    advise_on_order(finding, launch, race);
  }
  return finding.distinguish(fmt::format("{}:{} {}", second.span.line, second.span.column, name_of(finding.severity)));
}

}  // namespace clvet::checks::device
