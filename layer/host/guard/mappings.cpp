#include "layer/host/guard/mappings.hpp"

#include <deque>

#include "common/base/forever.hpp"
#include "layer/host/address_space/pages.hpp"
#include "layer/host/guard/poisoning.hpp"
#include "layer/host/guard/range_table.hpp"
#include "layer/host/guard/staging_copy.hpp"
#include "layer/host/guard/svm.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/track/host_memory.hpp"

namespace clvet::guard {
namespace {

constexpr uint64_t kMaxStagedSize = 512 << 20;
constexpr size_t kCopiesKeptAfterUnmap = 32;

/// This is attached to a mapping.
struct StagedMapping {
  std::shared_ptr<StagingCopy> staging;
  DeferredCopyBack deferred_copy;
};

/// These are kept so that a use after the unmap faults. The oldest is first, and the state's lock guards them.
std::deque<std::shared_ptr<StagingCopy>>& retired_copies() {
  static Forever<std::deque<std::shared_ptr<StagingCopy>>> copies;
  return *copies;
}

Region mapped_addresses(const Mapping& mapping) { return mapping.host_region.shifted(to_word(mapping.pointer)); }

WatchedRange::Target target_of(Reason reason, const Mapping& mapping, const Memory& memory) {
  const Region addresses = mapped_addresses(mapping);
  const bool is_pinned = (memory.flags & CL_MEM_ALLOC_HOST_PTR) != 0;
  return {.restriction = {reason, addresses.hull(), memory.label, memory.made, mapping.mapped,
                          std::string(name_of(mapping.mapped.call)), mapping.unmapped, mapping.flags, is_pinned},
          .addresses = addresses,
          .owner = &mapping};
}

std::shared_ptr<StagingCopy> staging_copy_for(const Mapping& mapping, const Memory& memory) {
  if (memory.host_pointer != nullptr || memory.shared_outside || !is_enabled(CheckId::map_access_violation))
    return nullptr;
  auto staging = mapping.host_region.hull().size() <= kMaxStagedSize ? StagingCopy::make(mapping, memory) : nullptr;
  if (!staging) note_check_off(CheckId::map_access_violation, "in part, because a mapping was too large to copy");
  return staging;
}

void watch_margins(const Mapping& mapping, const Memory& memory, const StagingCopy& staging) {
  for (const ByteRange margin :
       {ByteRange{staging.pages.begin, staging.bytes.begin}, ByteRange{staging.bytes.end, staging.pages.end}}) {
    WatchedRange::Target target = target_of(Reason::outside_mapping, mapping, memory);
    target.addresses = Region::of(margin);
    target.own_pages = margin;
    watch_range(std::move(target));
  }
}

/// In the memory of an object that is mapped twice, an access may be through either mapping.
bool shares_addresses(const Mapping& mapping, MappingTable::Query others, const Memory& memory, const State& state) {
  if (memory.host_pointer == nullptr) return false;  // Each mapping has a staging copy of its own.
  others.bytes = mapping.region.hull();
  const auto is_other = [&](const Mapping& other) { return &other != &mapping; };
  return memory.storage->mappings.find(others, state.order, is_other) != nullptr;
}

void watch_contents(const Command& command, const Memory& memory, const State& state, ByteRange own_pages) {
  const Mapping& mapping = *command.maps;
  const auto watch_for = [&](Reason reason) {
    WatchedRange::Target target = target_of(reason, mapping, memory);
    if (!own_pages.empty()) target.addresses = Region::of(target.addresses.hull());
    target.own_pages = own_pages;
    target.is_svm = state.find_svm(mapping.pointer) != nullptr;
    target.command = command.position;
    target.ends_with_command = reason == Reason::pending_map;
    watch_range(std::move(target));
  };
  if (!command.blocking && !shares_addresses(mapping, {}, memory, state)) watch_for(Reason::pending_map);
  if (mapping.writes()) {
    unwatch_if([&](const WatchedRange& watched) {
      return watched.target.restriction.reason == Reason::read_mapping &&
             watched.target.addresses.hull().overlaps(mapped_addresses(mapping).hull());
    });
  } else if (!shares_addresses(mapping, {.only_writers = true}, memory, state)) {
    watch_for(Reason::read_mapping);
  }
  if (mapping.flags == CL_MAP_WRITE_INVALIDATE_REGION) watch_for(Reason::discarded);
}

void retire_staging_copy(WatchedRange::Target target, std::shared_ptr<StagingCopy> staging) {
  unwatch_if([&](const WatchedRange& watched) { return watched.reach().overlaps(staging->pages); });
  target.addresses = Region::of(staging->pages);
  target.own_pages = staging->pages;
  target.owner = staging.get();
  watch_range(std::move(target));

  auto& retired = retired_copies();
  for (const auto& older : retired) {
    if (!driver_may_read(older->pages)) older->drop_contents();
  }
  retired.push_back(std::move(staging));
  while (retired.size() > kCopiesKeptAfterUnmap && !driver_may_read(retired.front()->pages)) {
    unwatch_if([&](const WatchedRange& watched) { return watched.reach().overlaps(retired.front()->pages); });
    retired.pop_front();
  }
}

}  // namespace

void watch_mapping(const Command& command) {
  const Mapping& mapping = *command.maps;
  const auto memory = mapping.memory.lock();
  if (mapping.coherent || mapping.region.empty() || mapping.host_region.empty() || memory->image.mipmapped) return;
  const std::shared_ptr<StagingCopy> staging = staging_copy_for(mapping, *memory);

  const LockedState state;
  if (staging) {
    track::redirect_mapping(command, reinterpret_cast<void*>(staging->bytes.begin), state);
    mapping.attached.get<StagedMapping>().staging = staging;
    watch_margins(mapping, *memory, *staging);
  }
  poison_mapping(mapping);
  // Other pointers are the driver's own, whose pages it may use for anything.
  if (!staging && memory->host_pointer == nullptr) return;
  const ByteRange bytes = mapped_addresses(mapping).hull();
  watch_contents(command, *memory, *state, staging ? host::pages_around(bytes) : own_pages_in_svm(bytes, *state));
}

void close_mapping(const Command& command, call::EnqueueUnmapMemObject* call) {
  const Mapping& mapping = *command.unmaps;
  StagedMapping* staged = nullptr;
  bool is_final = false;
  {
    const LockedState state;
    unwatch_owned_by(&mapping);
    staged = mapping.attached.find<StagedMapping>();
    const ByteRange bytes = mapped_addresses(mapping).hull();
    add_driver_use({.bytes = bytes, .tick = command.position.tick});
    is_final = !Order::is_gated(command.position) && !driver_may_write(bytes, command.position.tick);
    if (is_final) find_unwritten_in_mapping(mapping);
  }
  if (staged == nullptr || !staged->staging || call == nullptr) return;
  call->mapped_ptr = staged->staging->driver_pointer;
  if (!mapping.writes()) return;
  if (is_final || !staged->deferred_copy.arrange(*call, command.queue->context->id(), staged->staging)) {
    staged->staging->copy_back();
  }
}

void retire_mapping(const Command& command, bool accepted) {
  const Mapping& mapping = *command.unmaps;
  auto* staged = mapping.attached.find<StagedMapping>();
  if (staged != nullptr) staged->deferred_copy.finish();
  if (!accepted) return;
  const LockedState state;
  const Memory& memory = *command.accesses.front().memory;
  record_unwritten_of_mapping(mapping, memory, state);
  if (staged == nullptr || !staged->staging) return;
  retire_staging_copy(target_of(Reason::unmapped, mapping, memory), std::move(staged->staging));
}

void retire_mappings_of(const Memory& memory) {
  for (const auto& mapping : memory.storage->mappings) {
    if (!mapping->open || mapping->memory.lock().get() != &memory) continue;
    unwatch_owned_by(mapping.get());
    auto* staged = mapping->attached.find<StagedMapping>();
    if (staged == nullptr || !staged->staging) continue;
    WatchedRange::Target target = target_of(Reason::unmapped, *mapping, memory);
    target.restriction.ended = memory.released;
    retire_staging_copy(std::move(target), std::move(staged->staging));
  }
}

}  // namespace clvet::guard
