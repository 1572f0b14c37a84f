#include "layer/host/guard/watches.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "common/base/forever.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::guard {
namespace {

constexpr size_t kMaxWatches = 1024;
constexpr size_t kUsesWorthWaitingFor = 256;

struct Watches {
  std::vector<Watch> list;  // oldest first
  std::vector<DriverUse> uses;
  std::vector<StrayAccess> strays;
  WatchId last_id = 0;
  bool closed = false;
};

Watches& watches() {
  static Forever<Watches> instance;
  return *instance;
}

constinit std::atomic<bool> has_strays{false};

bool is_in_the_way(const Watch& watch, const DriverUse& use) {
  if (use.of_all_svm) return watch.target.is_svm;
  if (watch.target.restriction.is_held_back && use.tick == watch.target.command.tick) return false;
  return use.bytes.overlaps(watch.reach()) && (use.writes || watch.ban() != Ban::writes);
}

/// A trip names its watch by number, so this comes before any watch goes.
void collect_trips() {
  for (const Trip& trip : take_trips()) {
    const auto watch = std::ranges::find(watches().list, trip.watch, &Watch::id);
    if (watch == watches().list.end() || watch->spent) continue;
    watch->spent = true;
    add_stray({watch->target.restriction, trip.address, trip.touch,
               CallStack{intern_stack(trip.stack.frames()), trip.region}});
  }
}

/// All are disarmed before any is compared, since one's pages may hide another's bytes.
void disarm_watches(const std::function<bool(const Watch&)>& is_chosen) {
  std::vector<Watch*> disarmed;
  for (Watch& watch : watches().list) {
    if (watch.is_armed() && is_chosen(watch)) disarmed.push_back(&watch);
  }
  for (Watch* watch : disarmed) watch->disarm();
  collect_trips();
  for (Watch* watch : disarmed) {
    if (const auto address = watch->take_change()) add_stray({watch->target.restriction, *address});
  }
}

bool may_arm(const Watch& watch) {
  const bool sleeps = Order::is_gated(watch.target.command) && !watch.target.restriction.is_held_back;
  return !watch.is_armed() && !watch.spent && !sleeps;
}

}  // namespace

void add_watch(Watch::Target target) {
  Watches& all = watches();
  const CheckId check = check_of(target.restriction.reason);
  if (all.closed || target.addresses.empty() || !is_enabled(check)) return;
  if (all.list.size() == kMaxWatches)
    return note_check_off(check, "in part, because there was too much to watch at once");
  all.list.emplace_back(++all.last_id, std::move(target));
}

void end_watches(const std::function<bool(const Watch&)>& is_chosen) {
  disarm_watches(is_chosen);
  std::erase_if(watches().list, [&](const Watch& watch) { return !watch.is_armed() && is_chosen(watch); });
}

void end_watches_of(const void* owner) {
  end_watches([&](const Watch& watch) { return watch.target.owner == owner; });
}

const Watch* find_watch(ByteRange bytes, const std::function<bool(const Watch&)>& is_chosen) {
  const auto found = std::ranges::find_if(watches().list, [&](const Watch& watch) {
    return !watch.spent && watch.target.addresses.hull().overlaps(bytes) && is_chosen(watch);
  });
  return found != watches().list.end() ? &*found : nullptr;
}

void add_driver_use(const DriverUse& use) {
  disarm_watches([&](const Watch& watch) { return is_in_the_way(watch, use); });
  // The driver may fill such a mapping for the host.
  end_watches([&](const Watch& watch) {
    return watch.target.restriction.reason == Reason::discarded && is_in_the_way(watch, use);
  });
  watches().uses.push_back(use);
}

bool driver_may_read(ByteRange bytes, Tick other_than) {
  return std::ranges::any_of(watches().uses,
                             [&](const DriverUse& use) { return use.tick != other_than && use.bytes.overlaps(bytes); });
}

bool driver_may_write(ByteRange bytes, Tick other_than) {
  return std::ranges::any_of(watches().uses, [&](const DriverUse& use) {
    return use.writes && use.tick != other_than && use.bytes.overlaps(bytes);
  });
}

bool holds_up_watches(const Command& command) {
  const Watches& all = watches();
  return std::ranges::any_of(all.uses, [&](const DriverUse& use) {
    const auto waits = [&](const Watch& watch) { return may_arm(watch) && is_in_the_way(watch, use); };
    return use.tick == command.position.tick &&
           (all.uses.size() > kUsesWorthWaitingFor || std::ranges::any_of(all.list, waits));
  });
}

void note_outcome(const Command& command, Outcome outcome, const Order& order) {
  for (DriverUse& use : watches().uses) use.is_forwarded |= use.tick == command.position.tick;
  if (outcome == Outcome::running) return;
  std::erase_if(watches().uses, [&](const DriverUse& use) {
    const bool is_behind =
        outcome == Outcome::finished && use.is_forwarded && order.precedes(use.tick, command.position);
    return use.tick == command.position.tick || is_behind;
  });
}

void refresh_watches(const Order& order) {
  Watches& all = watches();
  std::erase_if(all.uses, [&](const DriverUse& use) { return use.is_forwarded && order.is_complete(use.tick); });
  end_watches([&](const Watch& watch) {
    return watch.spent || (watch.target.ends_with_command && order.is_complete(watch.target.command.tick));
  });
  for (Watch& watch : all.list) {
    const auto prevents = [&](const DriverUse& use) { return is_in_the_way(watch, use); };
    if (may_arm(watch) && std::ranges::none_of(all.uses, prevents)) watch.arm();
    // Armed later, it would not know what the host had written by then.
    watch.spent |= watch.target.restriction.reason == Reason::discarded && !watch.is_armed();
  }
}

void before_user_event_is_set(const Order& order) {
  const auto is_let_go = [](const Watch& watch) {
    return watch.target.restriction.is_held_back && !Order::is_gated(watch.target.command);
  };
  disarm_watches(is_let_go);
  for (Watch& watch : watches().list) {
    if (is_let_go(watch)) watch.target.restriction.is_held_back = false;
  }
  refresh_watches(order);
}

void forget_watches() {
  for (Watch& watch : watches().list) watch.disarm();
  watches() = {.closed = true};
}

void add_stray(StrayAccess stray) {
  for (Watch& watch : watches().list) watch.spent |= watch.target.addresses.hull().contains(stray.address);
  watches().strays.push_back(std::move(stray));
  has_strays = true;
}

std::vector<StrayAccess> take_strays() {
  collect_trips();
  has_strays = false;
  return std::exchange(watches().strays, {});
}

void report_strays() {
  if (!has_strays && !has_trips()) return;
  Findings found;
  {
    const LockedState state;
    for (const StrayAccess& stray : take_strays()) run_checks(stray, *state, found);
  }
  report(found);
}

}  // namespace clvet::guard
