// The allocator's hooks do their work here. They list only the application's blocks, not those of clvet or a driver.
// They take no lock unless OpenCL uses the block, because they run inside every malloc and free.
#pragma once

#include <atomic>
#include <cstddef>

#include "layer/host/address_space/heap_map.hpp"
#include "layer/host/address_space/quarantine.hpp"
#include "layer/runtime/call_stack.hpp"
#include "layer/runtime/next_libc.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet::host {

/// From now on, new blocks are filled with the pattern of poison.hpp.
void start_poisoning_new_blocks();

/// The next `count` blocks get whole pages, so that guard pages can cover them.
void give_blocks_own_pages(int count);

// These are here only so that the hooks can read them inline. Set them through the two functions above.
constinit inline std::atomic<bool> poisons_new_blocks{false};
constinit inline std::atomic<int> own_page_blocks_left{0};

enum class Contents : uint8_t { undefined, defined };

[[gnu::always_inline]] inline bool is_for_application() { return !this_thread.inside && !this_thread.works_for_driver; }

[[gnu::always_inline]] inline bool lists_blocks(const Libc& libc) {
  return libc.allocator_is_glibc && is_for_application();
}

void poison_new_block(void* block, size_t size);

/// Lists a block that the allocator has just returned, which may be null.
[[gnu::always_inline]] inline void* allocated(void* block, size_t size, Contents contents) {
  if (block == nullptr) return nullptr;
  heap_map.insert(reinterpret_cast<uintptr_t>(block), size);
  if (contents == Contents::undefined && poisons_new_blocks.load(std::memory_order_relaxed))
    poison_new_block(block, size);
  return block;
}

/// Returns null when this block is not to have pages of its own.
void* allocate_own_pages(size_t size);

/// `caller` is the application's return address.
void free_any_block(void* block, const void* caller) noexcept;
void* reallocate_block(void* block, size_t size, const void* caller);
size_t claim_usable_size(void* block);

/// The common cases come first, and need no stack frame: a driver's block, and a small one of the application's.
[[gnu::always_inline]] inline void free_block(void* block, const void* caller) {
  const auto start = reinterpret_cast<uintptr_t>(block);
  HeapMap::Cell* cell = heap_map.cell_at(start);
  const uint16_t listed = cell != nullptr ? cell->load(std::memory_order_relaxed) : 0;
  if (listed == 0) return free_unlisted.load(std::memory_order_relaxed)(block);
  // Before a block can be listed, the table is filled in.
  const Libc* libc = &libc_table;
  if (!HeapMap::is_small_and_live(listed, start)) return free_any_block(block, caller);
  if (quarantine != nullptr && !this_thread.inside) return libc->free(quarantine->exchange_small(block, *cell, caller));
  if (this_thread.number != 0 && !this_thread.inside) return free_any_block(block, caller);
  cell->store(0, std::memory_order_relaxed);
  libc->free(block);
}

}  // namespace clvet::host
