// A range that stops short is a mistake only if nothing else covers the rest, so its finding is held back until its
// memory is released or the process ends.
#include <map>
#include <set>
#include <tuple>

#include "checks/kernels/launch_wording.hpp"
#include "common/base/forever.hpp"

namespace clvet::checks::range_too_small {
namespace {

constexpr size_t kMostCountsRemembered = 65'536;
constexpr size_t kMostShortLaunches = 16;

/// Names a count by kernel name and dimension, since the chunks of one job may run in several contexts.
using Count = std::tuple<const std::string*, uint32_t, int64_t>;

struct ShortLaunch {
  Launch launch;
  proof::RangeGuard guard;
  std::shared_ptr<const Memory> memory;
  Wide reach = 0;  // This grows with each chunk.
};

struct Ledger {
  std::set<Count> reached;
  std::map<Count, ShortLaunch> short_launches;
};

// The state's lock guards it.
Ledger& ledger() {
  static Forever<Ledger> instance;
  return *instance;
}

void report(const ShortLaunch& held, Findings& found) {
  const Launch& launch = held.launch;
  const proof::RangeGuard::Shortfall& shortfall = *held.guard.shortfall;
  const uint32_t dimension = held.guard.dimension;
  const uint64_t given = launch.range.global[dimension];
  const ObjectRef object{ObjectRef::Kind::parameter, shortfall.parameter};
  const AccessSite& access = launch.access(shortfall.site);
  Finding& finding = found.add("kernel '{}' guards against a count of {}, which a global size of {}{} never reaches",
                               *launch.kernel->name, held.guard.count, given,
                               launch.range.dimensions > 1 ? fmt::format(" in dimension {}", dimension) : "");
  locate(finding, launch, access.span, "stops short of the count");
  describe_object(finding, launch, object);
  finding.detail("it takes {} work-items to get there, so the last {} do not {} '{}', and no other launch covers them",
                 shortfall.needed, shortfall.needed - given, access.writes ? "write" : "read",
                 object_name(launch, object));
  const uint64_t group = launch.range.local_given ? launch.range.local[dimension] : 1;
  finding.advise("round the global size up, to {}; the guard stops the spare work-items",
                 (shortfall.needed + group - 1) / group * group);
}

void note_guard(const Command& command, const proof::RangeGuard& guard) {
  Ledger& all = ledger();
  const Launch& launch = *command.launch;
  const Count count{launch.kernel->name, guard.dimension, guard.count};
  // With no room to remember that a count was reached, no launch can be called short.
  if (all.reached.contains(count) || all.reached.size() == kMostCountsRemembered) {
    if (!guard.shortfall) all.short_launches.erase(count);
    return;
  }
  if (!guard.shortfall) {
    all.reached.insert(count);
    all.short_launches.erase(count);
    return;
  }
  const auto access =
      std::ranges::find(command.accesses, static_cast<int>(guard.shortfall->parameter), &Access::parameter);
  if (access == command.accesses.end() || !launch.verdict->faults.empty()) return;
  // What becomes of a short launch depends on others, so neither it nor one that covers the rest may stay prepared.
  ++access->storage().changes;
  const Wide reach = Wide{launch.range.global[guard.dimension]} - guard.shortfall->needed;
  const auto known = all.short_launches.find(count);
  if (known == all.short_launches.end() ? all.short_launches.size() < kMostShortLaunches
                                        : known->second.reach < reach) {
    all.short_launches.insert_or_assign(count, ShortLaunch{launch, guard, access->memory, reach});
  }
}

// A tail kernel, a fill or an upload takes over where the range stopped. One that starts anew covers nothing.
bool covers_rest(const Access& access, const ShortLaunch& held) {
  const proof::RangeGuard::Shortfall& shortfall = *held.guard.shortfall;
  if (access.memory->storage != held.memory->storage || access.memory->kind == MemoryKind::image) return false;
  if (access.writes != held.launch.access(shortfall.site).writes) return false;
  const uint64_t origin = held.memory->offset + held.launch.proof_arguments[shortfall.parameter].before;
  const ByteRange bytes = access.region.hull();
  const bool is_a_tail = !bytes.contains(origin) || !bytes.contains(origin + shortfall.last_done);
  return is_a_tail && bytes.contains(origin + shortfall.last_due);
}

void on_command(const Command& command, const State&, Findings&) {
  std::erase_if(ledger().short_launches, [&](const auto& entry) {
    return std::ranges::any_of(command.accesses,
                               [&](const Access& access) { return covers_rest(access, entry.second); });
  });
  if (!has_verdict(command)) return;
  for (const proof::RangeGuard& guard : command.launch->verdict->range_guards) note_guard(command, guard);
}

/// Reports the launches that used this object, or all of them if it is null.
void settle(const Object* released, Findings& found) {
  std::erase_if(ledger().short_launches, [&](const auto& entry) {
    const ShortLaunch& held = entry.second;
    if (released != nullptr && (released != held.memory.get() || held.memory->kind == MemoryKind::sub_buffer))
      return false;
    if (!held.memory->inherited) report(held, found);
    return true;
  });
}

void on_release(const LastRelease& release, const State&, Findings& found) { settle(&release.object, found); }

void on_exit(const ProcessExit&, const State&, Findings& found) { settle(nullptr, found); }

}  // namespace

void listen(Listener& listener) {
  listener.on(on_command);
  listener.on(on_release);
  listener.on(on_exit);
}

}  // namespace clvet::checks::range_too_small
