#include "layer/host/guard/mappings.hpp"

#include <algorithm>
#include <deque>

#include "common/base/forever.hpp"
#include "layer/host/guard/gaps.hpp"
#include "layer/host/guard/shadow.hpp"
#include "layer/host/guard/svm.hpp"
#include "layer/host/guard/watches.hpp"
#include "layer/host/pages.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::guard {
namespace {

constexpr uint64_t kLargestShadow = 512 << 20;
constexpr size_t kShadowsKeptAfterUnmap = 32;

/// Attached to a mapping.
struct Shadowed {
  std::shared_ptr<Shadow> shadow;
  LateCopy late_copy;
};

/// Oldest first, and guarded by the state's lock.
std::deque<std::shared_ptr<Shadow>>& retired_shadows() {
  static Forever<std::deque<std::shared_ptr<Shadow>>> shadows;
  return *shadows;
}

Region mapped_addresses(const Mapping& mapping) { return mapping.host_region.shifted(to_word(mapping.pointer)); }

Watch::Target target_of(Reason reason, const Mapping& mapping, const Memory& memory) {
  const Region addresses = mapped_addresses(mapping);
  return {.restriction = {reason, addresses.hull(), memory.label, memory.made, mapping.mapped,
                          std::string(name_of(mapping.mapped.call)), mapping.unmapped, mapping.flags},
          .addresses = addresses,
          .owner = &mapping};
}

std::shared_ptr<Shadow> shadow_for(const Mapping& mapping, const Memory& memory) {
  if (memory.host_pointer != nullptr || memory.shared_outside || !is_enabled(CheckId::map_access_violation))
    return nullptr;
  auto shadow = mapping.host_region.hull().size() <= kLargestShadow ? Shadow::make(mapping, memory) : nullptr;
  if (!shadow) note_check_off(CheckId::map_access_violation, "in part, because a mapping was too large to copy");
  return shadow;
}

void watch_margins(const Mapping& mapping, const Memory& memory, const Shadow& shadow) {
  for (const ByteRange margin :
       {ByteRange{shadow.pages.begin, shadow.bytes.begin}, ByteRange{shadow.bytes.end, shadow.pages.end}}) {
    Watch::Target target = target_of(Reason::outside_mapping, mapping, memory);
    target.addresses = Region::of(margin);
    target.own_pages = margin;
    add_watch(std::move(target));
  }
}

/// In the memory of an object that is mapped twice, an access may be through either mapping.
bool shares_addresses(const Mapping& mapping, const Storage& storage) {
  return std::ranges::any_of(storage.mappings, [&](const auto& other) {
    return other.get() != &mapping && other->open &&
           mapped_addresses(*other).hull().overlaps(mapped_addresses(mapping).hull());
  });
}

void watch_contents(const Command& command, const Memory& memory, const State& state, ByteRange own_pages) {
  const Mapping& mapping = *command.maps;
  const auto watch = [&](Reason reason) {
    Watch::Target target = target_of(reason, mapping, memory);
    if (!own_pages.empty()) target.addresses = Region::of(target.addresses.hull());
    target.own_pages = own_pages;
    target.is_svm = state.find_svm(mapping.pointer) != nullptr;
    target.command = command.position;
    target.ends_with_command = reason == Reason::pending_map;
    add_watch(std::move(target));
  };
  if (!command.blocking && !shares_addresses(mapping, *memory.storage)) watch(Reason::pending_map);
  if (!mapping.writes()) watch(Reason::read_mapping);
  if (mapping.flags == CL_MAP_WRITE_INVALIDATE_REGION) watch(Reason::discarded);
}

void retire_shadow(Watch::Target target, std::shared_ptr<Shadow> shadow) {
  end_watches([&](const Watch& watch) { return watch.reach().overlaps(shadow->pages); });
  target.addresses = Region::of(shadow->pages);
  target.own_pages = shadow->pages;
  target.owner = shadow.get();
  add_watch(std::move(target));

  auto& retired = retired_shadows();
  for (const auto& older : retired) {
    if (!driver_may_read(older->pages)) older->drop_contents();
  }
  retired.push_back(std::move(shadow));
  while (retired.size() > kShadowsKeptAfterUnmap && !driver_may_read(retired.front()->pages)) {
    end_watches([&](const Watch& watch) { return watch.reach().overlaps(retired.front()->pages); });
    retired.pop_front();
  }
}

}  // namespace

void watch_mapping(const Command& command) {
  Mapping& mapping = *command.maps;
  const auto memory = mapping.memory.lock();
  if (mapping.coherent || mapping.region.empty() || mapping.host_region.empty() || memory->image.mipmapped) return;
  const std::shared_ptr<Shadow> shadow = shadow_for(mapping, *memory);

  const LockedState state;
  if (shadow) {
    mapping.pointer = reinterpret_cast<void*>(shadow->bytes.begin);
    mapping.attached.get<Shadowed>().shadow = shadow;
    watch_margins(mapping, *memory, *shadow);
  }
  mark_mapping(mapping);
  // Other pointers are the driver's own, whose pages it may use for anything.
  if (!shadow && memory->host_pointer == nullptr) return;
  const ByteRange bytes = mapped_addresses(mapping).hull();
  watch_contents(command, *memory, *state, shadow ? host::pages_around(bytes) : own_pages_in_svm(bytes, *state));
}

void close_mapping(const Command& command, call::EnqueueUnmapMemObject* call) {
  Mapping& mapping = *command.unmaps;
  Shadowed* shadowed = nullptr;
  bool is_final = false;
  {
    const LockedState state;
    end_watches_of(&mapping);
    shadowed = mapping.attached.find<Shadowed>();
    const ByteRange bytes = mapped_addresses(mapping).hull();
    add_driver_use({.bytes = bytes, .tick = command.position.tick});
    is_final = !Order::is_gated(command.position) && !driver_may_write(bytes, command.position.tick);
    if (is_final) find_gaps_in_mapping(mapping);
  }
  if (shadowed == nullptr || !shadowed->shadow || call == nullptr) return;
  call->mapped_ptr = shadowed->shadow->of_driver;
  if (!mapping.writes()) return;
  if (is_final || !shadowed->late_copy.arrange(*call, command.queue->context->id(), shadowed->shadow)) {
    shadowed->shadow->copy_back();
  }
}

void retire_mapping(const Command& command, bool accepted) {
  Mapping& mapping = *command.unmaps;
  auto* shadowed = mapping.attached.find<Shadowed>();
  if (shadowed != nullptr) shadowed->late_copy.finish();
  if (!accepted) return;
  const LockedState state;
  const Memory& memory = *command.accesses.front().memory;
  keep_gaps_of_mapping(mapping, memory);
  if (shadowed == nullptr || !shadowed->shadow) return;
  retire_shadow(target_of(Reason::unmapped, mapping, memory), std::move(shadowed->shadow));
}

void retire_mappings_of(const Memory& memory) {
  for (const auto& mapping : memory.storage->mappings) {
    if (!mapping->open || mapping->memory.lock().get() != &memory) continue;
    end_watches_of(mapping.get());
    auto* shadowed = mapping->attached.find<Shadowed>();
    if (shadowed == nullptr || !shadowed->shadow) continue;
    Watch::Target target = target_of(Reason::unmapped, *mapping, memory);
    target.restriction.ended = memory.released;
    retire_shadow(std::move(target), std::move(shadowed->shadow));
  }
}

}  // namespace clvet::guard
