#include "layer/host/guard/transfers.hpp"

#include <algorithm>

#include "layer/host/guard/early_wait.hpp"
#include "layer/host/guard/range_table.hpp"
#include "layer/runtime/call_frame.hpp"

namespace clvet::guard {
namespace {

void add_uses_of_launch(const Command& command) {
  const Launch& launch = *command.launch;
  const Tick tick = command.position.tick;
  for (const KernelArgument& argument : launch.arguments()) {
    const Memory* memory = argument.memory();
    if (memory != nullptr && memory->host_pointer != nullptr)
      add_driver_use({.bytes = addresses_of_storage(*memory), .tick = tick});
  }
  if (!follows_pointers(launch)) return;
  add_driver_use({.of_all_svm = true, .tick = tick});
  const auto has_atomics = [](const Access& access) {
    const Memory& memory = *access.memory;
    return (memory.flags & CL_MEM_SVM_ATOMICS) != 0 || (memory.is_usm() && memory.is_fine_grained());
  };
  // Such a kernel may wait for the host, or tell it that earlier commands are done.
  const bool talks_to_host = std::ranges::any_of(command.accesses, has_atomics);
  if (talks_to_host) never_wait_behind(command);
  if (talks_to_host || command.queue->context->has_system_svm())
    add_driver_use({.bytes = DriverUse::kAnywhere, .tick = tick});
}

}  // namespace

std::optional<Region> host_side(const Command& command, bool written) {
  if (const auto& host = written ? command.host_target : command.host_source)
    return host->region.shifted(to_word(host->pointer));
  for (const Access& access : command.accesses) {
    if (access.as_host_memory && access.writes == written) return addresses_of(access);
  }
  return std::nullopt;
}

Region addresses_of(const Access& access) { return access.region.shifted(addresses_of_storage(*access.memory).begin); }

ByteRange addresses_of_storage(const Memory& memory) {
  return ByteRange::sized(to_word(memory.host_pointer) - memory.offset, memory.storage->size);
}

bool follows_pointers(const Launch& launch) {
  return !launch.bindings->declared.empty() || launch.bindings->indirect_access != 0 ||
         std::ranges::any_of(launch.arguments(), [](const KernelArgument& argument) {
           const Memory* memory = argument.memory();
           const bool is_over_svm =
               memory != nullptr && memory->source() != nullptr && memory->source()->kind == MemoryKind::svm;
           return argument.kind == KernelArgument::Kind::svm || argument.kind == KernelArgument::Kind::opaque ||
                  is_over_svm;
         });
}

void check_given_memory(const Region& addresses, CpuAccess access, bool counts_transfers) {
  const WatchedRange* violated = find_watched_range(addresses.hull(), [&](const WatchedRange& watched) {
    const Reason reason = watched.target.restriction.reason;
    const bool is_final =
        reason == Reason::unmapped || reason == Reason::outside_mapping || reason == Reason::read_mapping;
    const bool counts =
        is_final || (counts_transfers && (reason == Reason::download_target || reason == Reason::pending_map));
    return counts && !watched.target.is_svm && forbids(watched.forbidden(), access) &&
           !Order::is_gated(watched.target.command) && watched.target.addresses.overlap(addresses);
  });
  if (violated == nullptr) return;
  add_violation({.restriction = violated->target.restriction,
                 .address = violated->target.addresses.overlap(addresses)->begin,
                 .access = access,
                 .call_stack = this_thread.frame->call_stack(),
                 .by_call = true});
}

void add_driver_uses(const Command& command) {
  const Tick tick = command.position.tick;
  for (const bool written : {false, true}) {
    const auto addresses = host_side(command, written);
    if (!addresses) continue;
    check_given_memory(*addresses, written ? CpuAccess::write : CpuAccess::read, false);
    add_driver_use({.bytes = addresses->hull(), .writes = written, .tick = tick});
  }
  // A driver that keeps a copy of such memory may update either side for any command.
  for (const Access& access : command.accesses) {
    if (access.memory->host_pointer != nullptr)
      add_driver_use({.bytes = addresses_of_storage(*access.memory), .tick = tick});
  }
  if (command.launch) add_uses_of_launch(command);

  const CallId call = command.call_stack.call;
  if (call == CallId::EnqueueNativeKernel) never_wait_behind(command);
  if (call == CallId::EnqueueNativeKernel || call == CallId::EnqueueMigrateMemObjects) {
    add_driver_use({.bytes = DriverUse::kAnywhere, .tick = tick});
  }
}

void watch_transfer(const Command& command) {
  if (command.accesses.empty()) return;
  const Memory& memory = *std::ranges::min_element(command.accesses, {}, &Access::as_host_memory)->memory;
  for (const bool written : {false, true}) {
    const auto addresses = host_side(command, written);
    if (!addresses) continue;
    const Reason reason = written ? Reason::download_target : Reason::upload_source;
    // In a loop, the latest transfer stands for those before it.
    unwatch_if([&](const WatchedRange& watched) {
      return watched.target.restriction.reason == reason && watched.target.addresses == *addresses &&
             watched.target.command.tick.lane == command.position.tick.lane && !Order::is_gated(command.position);
    });
    Restriction restriction{reason,      addresses->hull(),  memory.label,
                            memory.made, command.call_stack, command.describe()};
    restriction.is_held_back = Order::is_gated(command.position);
    watch_range({.restriction = std::move(restriction),
                 .addresses = *addresses,
                 .command = command.position,
                 .ends_with_command = true});
  }
}

}  // namespace clvet::guard
