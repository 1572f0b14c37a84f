#include "layer/host/guard/host_copies.hpp"

#include "layer/host/guard/range_table.hpp"
#include "layer/host/guard/transfers.hpp"

namespace clvet::guard {
namespace {

/// This is attached to the storage.
struct HostCopy {
  ByteSnapshot known_to_driver;
  bool device_wrote = false;  // From then on, the driver may change the host's bytes at any time.
};

HostCopy* host_copy_of(const Access& access) { return access.storage().attached.find<HostCopy>(); }

/// A map, an unmap, and a transfer between an object and its own host memory make the two copies equal.
bool synchronises(const Command& command, const Access& access) {
  const auto other_side = host_side(command, !access.writes);
  return command.maps || command.unmaps || (other_side && other_side->hull().overlaps(addresses_of(access).hull()));
}

Restriction restriction_of(Reason reason, const Command& command, const Memory& memory) {
  const ByteRange bytes = ByteRange::sized(reinterpret_cast<uintptr_t>(memory.host_pointer), memory.size);
  return {reason, bytes, memory.label, memory.made, command.call_stack, command.describe()};
}

void unwatch_over(ByteRange bytes, Reason reason) {
  unwatch_if([&](const WatchedRange& watched) {
    return watched.target.restriction.reason == reason && watched.target.addresses.hull().overlaps(bytes);
  });
}

void take_snapshot(HostCopy& copy, const Memory& memory, Tick other_than) {
  copy.known_to_driver = {};
  const ByteRange bytes = addresses_of_storage(memory);
  if (copy.device_wrote || memory.storage->mappings.has_open() || driver_may_write(bytes, other_than)) return;
  copy.known_to_driver.add(bytes);
}

void watch_access(const Command& command, const Access& access, const HostCopy& copy) {
  const Region addresses = addresses_of(access);
  if (!command.blocking) {
    const Reason reason = access.writes ? Reason::written_by_command : Reason::read_by_command;
    unwatch_over(addresses.hull(), reason);
    watch_range({.restriction = restriction_of(reason, command, *access.memory),
                 .addresses = addresses,
                 .command = command.position,
                 .ends_with_command = true});
  }
  if (!access.writes || Order::is_gated(command.position)) return;
  unwatch_over(addresses.hull(), Reason::stale_on_host);
  watch_range({.restriction = restriction_of(Reason::stale_on_host, command, *access.memory),
               .addresses = addresses,
               .owner = &copy});
}

}  // namespace

void note_host_copy(const Memory& created, const State& state) {
  if (created.host_pointer == nullptr || created.parent || created.shared_outside) return;
  if (state.find_svm(created.host_pointer)) return;
  take_snapshot(created.storage->attached.get<HostCopy>(), created, {});
}

void forget_host_copy(const Memory& destroyed) {
  auto* copy = destroyed.storage->attached.find<HostCopy>();
  if (copy == nullptr || destroyed.parent) return;
  unwatch_owned_by(copy);
  copy->known_to_driver = {};
}

void compare_host_copies(const Command& command) {
  if (const auto target = host_side(command, true)) unwatch_over(target->hull(), Reason::stale_on_host);
  for (const Access& access : command.accesses) {
    HostCopy* copy = host_copy_of(access);
    if (copy == nullptr) continue;
    const ByteRange bytes = addresses_of(access).hull();
    const bool is_in_step = synchronises(command, access);
    if (is_in_step) unwatch_over(bytes, Reason::stale_on_host);
    const bool relies_on_copy = !is_in_step && !access.writes && !Order::is_gated(command.position);
    const auto change = relies_on_copy ? copy->known_to_driver.first_change(bytes) : std::nullopt;
    if (change) add_violation({restriction_of(Reason::changed_on_host, command, *access.memory), *change});
    if (change || access.writes) copy->known_to_driver = {};
    copy->device_wrote |= access.writes && !is_in_step;
  }
}

void watch_host_copies(const Command& command) {
  for (const Access& access : command.accesses) {
    HostCopy* copy = host_copy_of(access);
    if (copy == nullptr) continue;
    if (!synchronises(command, access)) {
      if (access.certainty == Certainty::all && !access.storage().mappings.has_open())
        watch_access(command, access, *copy);
    } else if (access.writes && !Order::is_gated(command.position)) {
      take_snapshot(*copy, *access.memory, command.position.tick);
    }
  }
}

}  // namespace clvet::guard
