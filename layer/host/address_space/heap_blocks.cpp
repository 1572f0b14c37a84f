#include "layer/host/address_space/heap_blocks.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "layer/host/address_space/heap_map.hpp"
#include "layer/host/address_space/pages.hpp"
#include "layer/host/address_space/quarantine.hpp"
#include "layer/runtime/safe_memory.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet::host {

std::optional<ByteRange> find_heap_block(uintptr_t address) {
  const auto entry = heap_map.find(address);
  return entry ? std::optional(entry->bytes) : std::nullopt;
}

bool sees_heap() {
  static const bool sees = [] {
    // The hooks list only the application's blocks. This is no callback, so it may run under a lock.
    const bool was_inside = std::exchange(this_thread.inside, false);
    void* volatile block = std::malloc(1);
    const bool listed = heap_map.at(reinterpret_cast<uintptr_t>(block)).status == HeapMap::Status::live;
    std::free(block);
    this_thread.inside = was_inside;
    return listed;
  }();
  return sees;
}

ByteRange with_own_padding(ByteRange block) {
  const ByteRange pages = pages_around(block);
  return pages.begin == block.begin && usable_size_by_header(block.begin) >= pages.size() ? pages : block;
}

CallStack stack_of_free(uintptr_t start) {
  const auto caller = reinterpret_cast<uintptr_t>(quarantine != nullptr ? quarantine->caller_of(start) : nullptr);
  return caller != 0 ? CallStack{intern_stack({&caller, 1})} : CallStack{};
}

uint64_t usable_size_by_header(uintptr_t start) {
  constexpr uint64_t kFlagBits = 7;
  constexpr uint64_t kIsMapped = 2;
  constexpr uint64_t kSmallestChunk = 32;
  const uint64_t header = try_read<uint64_t>(reinterpret_cast<const uint64_t*>(start) - 1).value_or(0);
  const uint64_t chunk = header & ~kFlagBits;
  if (chunk < kSmallestChunk || chunk % 16 != 0) return 0;
  return chunk - ((header & kIsMapped) != 0 ? 16 : 8);
}

bool allocator_confirms(ByteRange block) {
  // An aligned block that has a mapping of its own can be followed by much slack.
  const uint64_t slack = 2 * std::max(page_size(), block.begin & -block.begin);
  return usable_size_by_header(block.begin) - block.size() < slack;
}

}  // namespace clvet::host
