#include "layer/host/address_space/quarantine.hpp"

#include "layer/runtime/next_libc.hpp"

namespace clvet::host {

constinit thread_local Quarantine* quarantine = nullptr;

void return_to_allocator(ByteRange block) {
  heap_map.erase(block);
  next_libc().free(reinterpret_cast<void*>(block.begin));
}

void Quarantine::add(ByteRange block, const void* caller) {
  while (added_ - evicted_ == kCapacity || bytes_ + block.size() > budget_) evict_oldest();
  entries_[added_++ % kCapacity] = {block, caller};
  bytes_ += block.size();
}

void Quarantine::evict_oldest() {
  const ByteRange block = entries_[evicted_++ % kCapacity].block;
  bytes_ -= block.size();
  return_to_allocator(block);
}

void Quarantine::empty() {
  while (added_ != evicted_) evict_oldest();
  for (SmallEntry& entry : small_) {
    if (entry.block == nullptr) continue;
    entry.cell->store(0, std::memory_order_relaxed);
    next_libc().free(std::exchange(entry, {}).block);
  }
}

const void* Quarantine::caller_of(uintptr_t start) const {
  for (const SmallEntry& entry : small_) {
    if (reinterpret_cast<uintptr_t>(entry.block) == start) return entry.caller;
  }
  for (uint64_t index = evicted_; index != added_; ++index) {
    if (entries_[index % kCapacity].block.begin == start) return entries_[index % kCapacity].caller;
  }
  return nullptr;
}

}  // namespace clvet::host
