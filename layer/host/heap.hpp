// What the allocator's hooks do. Only the application's blocks are listed, not those of clvet or of a driver's calls.
#pragma once

#include <atomic>
#include <cstddef>

#include "layer/host/heap_map.hpp"
#include "layer/host/quarantine.hpp"
#include "layer/runtime/call_stack.hpp"
#include "layer/runtime/next_libc.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet::host {

constinit inline HeapMap heap_map;

// Both are set in deep mode only.
constinit inline std::atomic<bool> marks_new_blocks{false};  // with the pattern of unwritten.hpp
constinit inline std::atomic<int> own_page_blocks_left{0};   // blocks that get whole pages, which can be guarded

/// Whether the process's malloc is clvet's hook, with glibc's behind it.
bool sees_heap();

enum class Contents : uint8_t { undefined, defined };

[[gnu::always_inline]] inline bool lists_blocks(const Libc& libc) {
  return libc.allocator_is_glibc && !this_thread.inside;
}

void mark_new_block(void* block, size_t size);

/// Lists a block that the allocator has just returned, which may be null.
[[gnu::always_inline]] inline void* allocated(void* block, size_t size, Contents contents) {
  if (block == nullptr) return nullptr;
  heap_map.insert(reinterpret_cast<uintptr_t>(block), size);
  if (contents == Contents::undefined && marks_new_blocks.load(std::memory_order_relaxed)) mark_new_block(block, size);
  return block;
}

/// Null when this block is not to have pages of its own.
void* allocate_own_pages(size_t size);

/// The block's bytes, with the rest of its last page if no other block shares its pages.
ByteRange with_own_padding(ByteRange block);

/// `caller` is the application's return address.
void free_any_block(void* block, const void* caller);
void* reallocate_block(void* block, size_t size, const void* caller);
size_t claim_usable_size(void* block);

/// The common cases come first, and need no stack frame: a driver's block, and a small one of the application's.
[[gnu::always_inline]] inline void free_block(void* block, const void* caller) {
  const auto start = reinterpret_cast<uintptr_t>(block);
  const Libc* libc = known_libc.load(std::memory_order_acquire);
  HeapMap::Cell* cell = heap_map.cell_at(start);
  if (libc == nullptr || cell == nullptr) return free_any_block(block, caller);
  const uint16_t listed = cell->load(std::memory_order_relaxed);
  if (listed == 0 && !is_early_block(block)) return libc->free(block);
  if (!HeapMap::is_small_and_live(listed, start)) return free_any_block(block, caller);
  if (quarantine != nullptr && !this_thread.inside) return libc->free(quarantine->exchange_small(block, *cell, caller));
  if (this_thread.number != 0 && !this_thread.inside) return free_any_block(block, caller);
  cell->store(0, std::memory_order_relaxed);
  libc->free(block);
}

/// Gives a block that is listed as freed back to the allocator.
void return_to_allocator(ByteRange block);

/// Where the calling thread freed this block, if it still remembers.
CallStack stack_of_free(uintptr_t start);

/// Whether the allocator agrees that this block exists. A library that bypasses the hooks may have freed it.
bool allocator_confirms(ByteRange block);

/// By glibc's own header, the usable size of a block that starts here; 0 when there is no such header.
uint64_t usable_size_by_header(uintptr_t start);

}  // namespace clvet::host
