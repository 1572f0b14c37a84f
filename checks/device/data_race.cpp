#include <algorithm>
#include <array>

#include "checks/device/race_wording.hpp"
#include "checks/device/wording.hpp"
#include "checks/kernels/launch_wording.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::checks::data_race {
namespace {

uint32_t fences_of(const AccessSummary& summary) {
  uint32_t fences = 0;
  for (const SummaryFence& fence : summary.fences) {
    fences |= fence.is_local ? twin_abi::kLocalFence : twin_abi::kGlobalFence;
  }
  return fences;
}

void on_command(const Command& command, const State&, Findings& out) {
  if (!has_verdict(command)) return;
  const Launch& launch = *command.launch;
  for (const proof::Race& race : launch.verdict->races) {
    // Only deep mode reports a race for a value that the kernel may throw away.
    const uint32_t reader = race.sites[launch.access(race.sites[0]).writes ? 1 : 0];
    const bool needs_use = !launch.access(reader).writes && settings().mode != Mode::deep;
    if (needs_use && !is_first_at_site(launch, reader, out)) continue;
    const device::RaceFacts facts{.object = race.object,
                                  .offset = race.offset,
                                  .earlier = {race.sites[0], device::work_item_text(race.work_items[0], launch)},
                                  .later = {race.sites[1], device::work_item_text(race.work_items[1], launch)},
                                  .same_group = race.same_group,
                                  .fences = fences_of(launch.info().summary)};
    Finding& finding = device::report_race(launch, facts, out);
    if (settings().mode != Mode::deep && device::lacks_only_the_fence(launch, facts)) {
      finding.as(Severity::warning)
          .detail("a barrier may stand between them, and most devices order all memory at any barrier");
    }
    if (needs_use) require_used_value(finding, launch, reader);
  }
}

bool is_known_by_proof(const proof::Verdict& verdict, const device::RaceFacts& seen) {
  const std::array sites{seen.earlier.site, seen.later.site};
  return std::ranges::any_of(verdict.races, [&](const proof::Race& race) {
    return race.object == seen.object && std::ranges::is_permutation(race.sites, sites);
  });
}

void on_observed(const TwinObserved& seen, const State&, Findings& out) {
  if (!seen.conflict) return;
  const ConflictingAccess& conflict = *seen.conflict;
  if (conflict.slot >= seen.twin.slots.size()) return;

  const auto side_of = [&](uint32_t slot, const std::optional<WorkItem>& item) {
    device::RaceFacts::Side side{seen.twin.slots[slot].site, "a work-item of another group"};
    if (item) side.who = device::work_item_text(*item, seen.launch);
    if (device::site_at(seen, slot).width == 0) side.who = "the async copy of a group";
    return side;
  };
  // Either side of a race may notice it. The sides are shown in the order of their slots, so that both give the same
  // finding.
  const device::RaceFacts facts{.evidence = Evidence::device,
                                .kind = seen.what.kind,
                                .object = seen.object(),
                                .offset = device::offset_in_object(seen),
                                .earlier = side_of(conflict.slot, conflict.work_item),
                                .later = side_of(seen.what.slot, seen.what.work_item),
                                .shows_later_first = conflict.slot > seen.what.slot,
                                .same_group = conflict.same_group,
                                .needs_smaller_groups = conflict.needs_smaller_groups,
                                .fences = seen.twin.barrier_fences};
  if (!is_known_by_proof(*seen.launch.verdict, facts)) device::report_race(seen.launch, facts, out);
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_command);
  listener.on(on_observed);
}

}  // namespace clvet::checks::data_race
