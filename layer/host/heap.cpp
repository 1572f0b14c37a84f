#include "layer/host/heap.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "common/base/errno_kept.hpp"
#include "layer/host/address_space/pages.hpp"
#include "layer/host/deallocation.hpp"
#include "layer/host/poison.hpp"

namespace clvet::host {
namespace {

using Status = HeapMap::Status;

constexpr uint64_t kQuarantineBudget = 8 << 20;     // The nth thread gets an nth of this.
constexpr size_t kLargestPoisonedBlock = 16 << 20;  // Poisoning more would commit memory that may never be used.
constexpr size_t kPoisonedStartOfLargeBlock = 1 << 20;
constexpr size_t kLargestMovedBlock = 1 << 20;

constinit thread_local bool had_quarantine __attribute__((tls_model("initial-exec"))) = false;

void close_quarantine(void* /*unused*/) {
  quarantine->empty();
  next_libc().free(std::exchange(quarantine, nullptr));
}

[[gnu::noinline]] void open_quarantine() {
  static pthread_key_t key;
  static const bool has_key = pthread_key_create(&key, close_quarantine) == 0;
  had_quarantine = true;
  const ErrnoKept errno_kept;
  void* memory = has_key ? next_libc().malloc(sizeof(Quarantine)) : nullptr;
  if (memory != nullptr) {
    quarantine = new (memory) Quarantine(kQuarantineBudget / this_thread.number);
    pthread_setspecific(key, quarantine);
  }
}

[[gnu::always_inline]] inline void retire_block(ByteRange block, const void* caller) {
  if (this_thread.number == 0 || this_thread.inside) return return_to_allocator(block);
  if (!had_quarantine) open_quarantine();
  if (quarantine == nullptr || !quarantine->takes(block)) return return_to_allocator(block);
  heap_map.set_status(block.begin, Status::freed);
  quarantine->add(block, caller);
}

/// Lets the allocator see a double free, as it would have without the quarantine.
void end_quarantine_of(uintptr_t start) {
  if (quarantine != nullptr && quarantine->caller_of(start) != nullptr) quarantine->empty();
}

/// Growth by a factor hardly ever happens in place, and a move by clvet lets the old block go into quarantine.
bool moves_by_hand(ByteRange block, size_t size) {
  return this_thread.number != 0 && !this_thread.inside && block.size() <= kLargestMovedBlock &&
         size > block.size() + block.size() / 2;
}

void* copy_to_new_block(void* old, size_t size) {
  void* block = allocated(next_libc().malloc(size), size, Contents::undefined);
  if (block != nullptr) std::memcpy(block, old, std::min(next_libc().malloc_usable_size(old), size));
  return block;
}

void* reallocate_early_block(void* block, size_t size) {
  size_t available = 0;
  while (available < size && is_early_block(static_cast<char*>(block) + available)) ++available;
  void* moved = next_libc().malloc(size);
  if (moved != nullptr) std::memcpy(moved, block, available);
  return moved;
}

}  // namespace

void start_poisoning_new_blocks() { poisons_new_blocks = true; }
void give_blocks_own_pages(int count) { own_page_blocks_left = count; }

void poison_new_block(void* block, size_t size) {
  poison({static_cast<std::byte*>(block), size <= kLargestPoisonedBlock ? size : kPoisonedStartOfLargeBlock});
}

void* allocate_own_pages(size_t size) {
  if (this_thread.number == 0 || size == 0 || size > kLargestPoisonedBlock) return nullptr;
  if (own_page_blocks_left.fetch_sub(1, std::memory_order_relaxed) <= 0) return nullptr;
  return next_libc().memalign(page_size(), pages_around({0, size}).end);
}

void free_any_block(void* block, const void* caller) noexcept {
  const HeapMap::Entry entry = heap_map.at(reinterpret_cast<uintptr_t>(block));
  if (entry.status == Status::live) [[likely]]
    return retire_block(entry.bytes, caller);
  if (entry.status == Status::used_by_opencl) {
    if (!report_if_in_use(entry.bytes, Deallocation::free)) return retire_block(entry.bytes, caller);
    return defer_free(entry.bytes);
  }
  if (entry.status == Status::freed) end_quarantine_of(entry.bytes.begin);
  free_unlisted.load(std::memory_order_relaxed)(block);
}

void* reallocate_block(void* block, size_t size, const void* caller) {
  const Libc& libc = next_libc();
  if (is_early_block(block)) return reallocate_early_block(block, size);
  const HeapMap::Entry entry = heap_map.at(reinterpret_cast<uintptr_t>(block));
  if (entry.status == Status::freed) {
    end_quarantine_of(entry.bytes.begin);
    return libc.realloc(block, size);
  }
  const bool listed = entry.status != Status::none;
  const bool in_use = entry.status == Status::used_by_opencl && report_if_in_use(entry.bytes, Deallocation::realloc);
  if (in_use || (listed && moves_by_hand(entry.bytes, size))) {
    void* moved = size != 0 ? copy_to_new_block(block, size) : nullptr;
    if (moved == nullptr && size != 0) return nullptr;
    in_use ? defer_free(entry.bytes) : retire_block(entry.bytes, caller);
    return moved;
  }

  // The block leaves the map first, because another thread may get its address as soon as the allocator frees it.
  if (listed) heap_map.erase(entry.bytes);
  void* moved = libc.realloc(block, size);
  if (moved == nullptr && size != 0 && listed) heap_map.insert(entry.bytes.begin, entry.bytes.size());
  if (moved != nullptr && listed && size > entry.bytes.size() && poisons_new_blocks.load(std::memory_order_relaxed)) {
    poison_new_block(static_cast<char*>(moved) + entry.bytes.size(), size - entry.bytes.size());
  }
  return lists_blocks(libc) ? allocated(moved, size, block == nullptr ? Contents::undefined : Contents::defined)
                            : moved;
}

size_t claim_usable_size(void* block) {
  const size_t usable = next_libc().malloc_usable_size(block);
  const HeapMap::Entry entry = heap_map.at(reinterpret_cast<uintptr_t>(block));
  if (entry.status == Status::none || entry.status == Status::freed || entry.bytes.size() == usable) return usable;
  heap_map.erase(entry.bytes);
  heap_map.insert(entry.bytes.begin, usable);
  heap_map.set_status(entry.bytes.begin, entry.status);
  return usable;
}

}  // namespace clvet::host
