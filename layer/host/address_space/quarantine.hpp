// Keeps a thread's latest freed blocks from being reused, so that a stale pointer is known for certain to be stale.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "layer/host/address_space/heap_map.hpp"

namespace clvet::host {

/// Takes a block off the map, and lets the allocator have it.
void return_to_allocator(ByteRange block);

class Quarantine {
 public:
  explicit Quarantine(uint64_t budget) : budget_(budget) {}

  /// Takes a small block and marks it as freed. Returns the block that leaves in exchange, or null.
  [[gnu::always_inline]] void* exchange_small(void* block, HeapMap::Cell& cell, const void* caller) {
    HeapMap::set_status(cell, HeapMap::Status::freed);
    const SmallEntry oldest = std::exchange(small_[next_small_++ % kCapacity], {block, &cell, caller});
    if (oldest.cell != nullptr) oldest.cell->store(0, std::memory_order_relaxed);
    return oldest.block;
  }

  bool takes(ByteRange block) const { return block.size() <= budget_ / 2; }
  void add(ByteRange block, const void* caller);
  void empty();

  /// Returns null when the block is not in this quarantine.
  const void* caller_of(uintptr_t start) const;

 private:
  static constexpr size_t kCapacity = 128;

  struct SmallEntry {
    void* block;
    HeapMap::Cell* cell;
    const void* caller;
  };

  struct Entry {
    ByteRange block;
    const void* caller;
  };

  void evict_oldest();

  // Small blocks are most of the traffic, and need no budget.
  size_t next_small_ = 0;
  std::array<SmallEntry, kCapacity> small_{};

  uint64_t budget_;
  uint64_t bytes_ = 0;
  uint64_t added_ = 0;
  uint64_t evicted_ = 0;
  std::array<Entry, kCapacity> entries_{};
};

/// Only threads that call OpenCL have one.
extern constinit thread_local Quarantine* quarantine __attribute__((tls_model("initial-exec")));

}  // namespace clvet::host
