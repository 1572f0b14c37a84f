// Keeps a thread's latest freed blocks from being reused, so that a stale pointer is known for certain to be stale.
#pragma once

#include <array>
#include <cstdint>

#include "layer/host/heap.hpp"

namespace clvet::host {

class Quarantine {
 public:
  explicit Quarantine(uint64_t budget) : budget_(budget) {}

  bool takes(ByteRange block) const { return block.size() <= budget_ / 2; }

  [[gnu::always_inline]] void add(ByteRange block, const void* caller) {
    while (added_ - evicted_ == kCapacity || bytes_ + block.size() > budget_) evict_oldest();
    entries_[added_++ % kCapacity] = {block, caller};
    bytes_ += block.size();
  }

  void empty() {
    while (added_ != evicted_) evict_oldest();
  }

  /// Null when the block is not here.
  const void* caller_of(uintptr_t start) const {
    for (uint64_t index = evicted_; index != added_; ++index) {
      if (entries_[index % kCapacity].block.begin == start) return entries_[index % kCapacity].caller;
    }
    return nullptr;
  }

 private:
  static constexpr size_t kCapacity = 128;

  struct Entry {
    ByteRange block;
    const void* caller;
  };

  [[gnu::always_inline]] void evict_oldest() {
    const ByteRange block = entries_[evicted_++ % kCapacity].block;
    bytes_ -= block.size();
    return_to_allocator(block);
  }

  uint64_t budget_;
  uint64_t bytes_ = 0;
  uint64_t added_ = 0;
  uint64_t evicted_ = 0;
  std::array<Entry, kCapacity> entries_{};
};

}  // namespace clvet::host
