#include "layer/host/guard/range_table.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "common/base/forever.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::guard {
namespace {

constexpr size_t kMaxWatchedRanges = 1024;
constexpr size_t kUsesWorthWaitingFor = 256;

struct RangeTable {
  std::vector<WatchedRange> list;  // The oldest comes first.
  std::vector<DriverUse> uses;
  std::vector<AccessViolation> violations;
  RangeId last_id = 0;
  bool closed = false;
};

RangeTable& range_table() {
  static Forever<RangeTable> instance;
  return *instance;
}

constinit std::atomic<bool> has_violations{false};

bool conflicts(const WatchedRange& watched, const DriverUse& use) {
  if (use.of_all_svm) return watched.target.is_svm;
  if (watched.target.restriction.is_held_back && use.tick == watched.target.command.tick) return false;
  return use.bytes.overlaps(watched.reach()) && (use.writes || watched.forbidden() != Forbidden::writes);
}

/// A trapped access names its range by id, so this must run before any range is removed.
void collect_trapped_accesses() {
  for (const TrappedAccess& trapped : take_trapped_accesses()) {
    const auto watched = std::ranges::find(range_table().list, trapped.range, &WatchedRange::id);
    if (watched == range_table().list.end() || watched->expired) continue;
    watched->expired = true;
    add_violation({watched->target.restriction, trapped.address, trapped.access,
                   CallStack{intern_stack(trapped.stack.frames()), trapped.region}});
  }
}

/// All are disarmed before any is compared, since one's pages may hide another's bytes.
void disarm_if(const std::function<bool(const WatchedRange&)>& is_chosen) {
  std::vector<WatchedRange*> disarmed;
  for (WatchedRange& watched : range_table().list) {
    if (watched.is_armed() && is_chosen(watched)) disarmed.push_back(&watched);
  }
  for (WatchedRange* watched : disarmed) watched->disarm();
  collect_trapped_accesses();
  for (WatchedRange* watched : disarmed) {
    if (const auto address = watched->take_change()) add_violation({watched->target.restriction, *address});
  }
}

bool may_arm(const WatchedRange& watched) {
  const bool is_gated = Order::is_gated(watched.target.command) && !watched.target.restriction.is_held_back;
  return !watched.is_armed() && !watched.expired && !is_gated;
}

}  // namespace

void watch_range(WatchedRange::Target target) {
  RangeTable& all = range_table();
  const CheckId check = check_of(target.restriction.reason);
  if (all.closed || target.addresses.empty() || !is_enabled(check)) return;
  if (all.list.size() == kMaxWatchedRanges)
    return note_check_off(check, "in part, because there was too much to watch at once");
  all.list.emplace_back(++all.last_id, std::move(target));
}

void unwatch_if(const std::function<bool(const WatchedRange&)>& is_chosen) {
  disarm_if(is_chosen);
  std::erase_if(range_table().list,
                [&](const WatchedRange& watched) { return !watched.is_armed() && is_chosen(watched); });
}

void unwatch_owned_by(const void* owner) {
  unwatch_if([&](const WatchedRange& watched) { return watched.target.owner == owner; });
}

const WatchedRange* find_watched_range(ByteRange bytes, const std::function<bool(const WatchedRange&)>& is_chosen) {
  const auto found = std::ranges::find_if(range_table().list, [&](const WatchedRange& watched) {
    return !watched.expired && watched.target.addresses.hull().overlaps(bytes) && is_chosen(watched);
  });
  return found != range_table().list.end() ? &*found : nullptr;
}

void add_driver_use(const DriverUse& use) {
  disarm_if([&](const WatchedRange& watched) { return conflicts(watched, use); });
  // The driver may fill such a mapping for the host.
  unwatch_if([&](const WatchedRange& watched) {
    return watched.target.restriction.reason == Reason::discarded && conflicts(watched, use);
  });
  range_table().uses.push_back(use);
}

bool driver_may_read(ByteRange bytes, Tick other_than) {
  return std::ranges::any_of(range_table().uses,
                             [&](const DriverUse& use) { return use.tick != other_than && use.bytes.overlaps(bytes); });
}

bool driver_may_write(ByteRange bytes, Tick other_than) {
  return std::ranges::any_of(range_table().uses, [&](const DriverUse& use) {
    return use.writes && use.tick != other_than && use.bytes.overlaps(bytes);
  });
}

bool delays_arming(const Command& command) {
  const RangeTable& all = range_table();
  return std::ranges::any_of(all.uses, [&](const DriverUse& use) {
    const auto waits = [&](const WatchedRange& watched) { return may_arm(watched) && conflicts(watched, use); };
    return use.tick == command.position.tick &&
           (all.uses.size() > kUsesWorthWaitingFor || std::ranges::any_of(all.list, waits));
  });
}

void note_outcome(const Command& command, Outcome outcome, const Order& order) {
  for (DriverUse& use : range_table().uses) use.is_forwarded |= use.tick == command.position.tick;
  if (outcome == Outcome::running) return;
  std::erase_if(range_table().uses, [&](const DriverUse& use) {
    const bool is_behind =
        outcome == Outcome::finished && use.is_forwarded && order.precedes(use.tick, command.position);
    return use.tick == command.position.tick || is_behind;
  });
}

void refresh_ranges(const Order& order) {
  RangeTable& all = range_table();
  std::erase_if(all.uses, [&](const DriverUse& use) { return use.is_forwarded && order.is_complete(use.tick); });
  unwatch_if([&](const WatchedRange& watched) {
    return watched.expired || (watched.target.ends_with_command && order.is_complete(watched.target.command.tick));
  });
  for (WatchedRange& watched : all.list) {
    const auto prevents = [&](const DriverUse& use) { return conflicts(watched, use); };
    if (may_arm(watched) && std::ranges::none_of(all.uses, prevents)) watched.arm();
    // Armed later, it would not know what the host had written by then.
    watched.expired |= watched.target.restriction.reason == Reason::discarded && !watched.is_armed();
  }
}

void before_user_event_is_set(const Order& order) {
  const auto is_released = [](const WatchedRange& watched) {
    return watched.target.restriction.is_held_back && !Order::is_gated(watched.target.command);
  };
  disarm_if(is_released);
  for (WatchedRange& watched : range_table().list) {
    if (is_released(watched)) watched.target.restriction.is_held_back = false;
  }
  refresh_ranges(order);
}

void close_range_table() {
  for (WatchedRange& watched : range_table().list) watched.disarm();
  range_table() = {.closed = true};
}

void add_violation(AccessViolation violation) {
  for (WatchedRange& watched : range_table().list)
    watched.expired |= watched.target.addresses.hull().contains(violation.address);
  range_table().violations.push_back(std::move(violation));
  has_violations = true;
}

std::vector<AccessViolation> take_violations() {
  collect_trapped_accesses();
  has_violations = false;
  return std::exchange(range_table().violations, {});
}

void report_violations() {
  if (!has_violations && !has_trapped_accesses()) return;
  Findings found;
  {
    const LockedState state;
    for (const AccessViolation& violation : take_violations()) run_checks(violation, *state, found);
  }
  report(found);
}

}  // namespace clvet::guard
