#include "layer/track/host_memory.hpp"

#include "layer/model/events/host_memory.hpp"
#include "layer/runtime/observers.hpp"

namespace clvet::track {

void redirect_mapping(const Command& map, void* pointer) { map.maps->pointer = pointer; }

void mark_unwritten_by_host(const Memory& memory, std::span<const ByteRange> ranges) {
  for (const ByteRange range : ranges) memory.storage->unwritten.add(range);
  const Memory* root = &memory;
  while (root->source() != nullptr) root = root->source();
  notify_observers(BytesBecameUnwritten{*root});
}

}  // namespace clvet::track
