#include "layer/track/host_memory.hpp"

#include "layer/track/internal/writable_state.hpp"

namespace clvet::track {

void redirect_mapping(const Command& map, void* pointer, const LockedState& lock) {
  Storage& storage = WritableState::of(lock).edit(map.accesses.front().storage());
  storage.mappings.change(map.maps, [&](Mapping& mapping) { mapping.pointer = pointer; });
}

void note_unwritten_by_host(const Memory& memory, std::span<const ByteRange> ranges, UnwrittenBytes::HostOrigin origin,
                            const LockedState& lock) {
  ++memory.storage->changes;
  WritableState::of(lock).edit(*memory.storage).unwritten.note_unwritten_by_host(ranges, origin);
}

}  // namespace clvet::track
