#include "layer/host/heap.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <new>
#include <utility>

#include "layer/host/loans.hpp"
#include "layer/host/pages.hpp"
#include "layer/host/unwritten.hpp"
#include "layer/runtime/safe_memory.hpp"

namespace clvet::host {
namespace {

using Status = HeapMap::Status;

constexpr uint64_t kQuarantineBudget = 8 << 20;   // of the first thread; the nth gets an nth of it
constexpr size_t kLargestMarkedBlock = 16 << 20;  // marking more would commit memory that may never be used
constexpr size_t kMarkedStartOfLargeBlock = 1 << 20;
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
  const int saved_errno = errno;
  void* memory = has_key ? next_libc().malloc(sizeof(Quarantine)) : nullptr;
  if (memory != nullptr) {
    quarantine = new (memory) Quarantine(kQuarantineBudget / this_thread.number);
    pthread_setspecific(key, quarantine);
  }
  errno = saved_errno;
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

bool sees_heap() {
  static const bool sees = [] {
    const Inside application(false);
    void* volatile block = std::malloc(1);
    const bool listed = heap_map.at(reinterpret_cast<uintptr_t>(block)).status == Status::live;
    std::free(block);
    return listed;
  }();
  return sees;
}

void mark_new_block(void* block, size_t size) {
  mark_unwritten({static_cast<std::byte*>(block), size <= kLargestMarkedBlock ? size : kMarkedStartOfLargeBlock});
}

void* allocate_own_pages(size_t size) {
  if (this_thread.number == 0 || size == 0 || size > kLargestMarkedBlock) return nullptr;
  if (own_page_blocks_left.fetch_sub(1, std::memory_order_relaxed) <= 0) return nullptr;
  return next_libc().memalign(page_size(), pages_around({0, size}).end);
}

ByteRange with_own_padding(ByteRange block) {
  const ByteRange pages = pages_around(block);
  return pages.begin == block.begin && usable_size_by_header(block.begin) >= pages.size() ? pages : block;
}

void return_to_allocator(ByteRange block) {
  heap_map.erase(block);
  next_libc().free(reinterpret_cast<void*>(block.begin));
}

void free_any_block(void* block, const void* caller) {
  const HeapMap::Entry entry = heap_map.at(reinterpret_cast<uintptr_t>(block));
  if (entry.status == Status::live) [[likely]]
    return retire_block(entry.bytes, caller);
  if (entry.status == Status::lent) {
    if (!report_if_on_loan(entry.bytes, Release::free)) return retire_block(entry.bytes, caller);
    return hold_until_returned(entry.bytes);
  }
  if (entry.status == Status::freed) end_quarantine_of(entry.bytes.begin);
  if (!is_early_block(block)) next_libc().free(block);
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
  const bool on_loan = entry.status == Status::lent && report_if_on_loan(entry.bytes, Release::realloc);
  if (on_loan || (listed && moves_by_hand(entry.bytes, size))) {
    void* moved = size != 0 ? copy_to_new_block(block, size) : nullptr;
    if (moved == nullptr && size != 0) return nullptr;
    on_loan ? hold_until_returned(entry.bytes) : retire_block(entry.bytes, caller);
    return moved;
  }

  // First, because another thread may get the address as soon as the allocator lets go of it.
  if (listed) heap_map.erase(entry.bytes);
  void* moved = libc.realloc(block, size);
  if (moved == nullptr && size != 0 && listed) heap_map.insert(entry.bytes.begin, entry.bytes.size());
  if (moved != nullptr && listed && size > entry.bytes.size() && marks_new_blocks.load(std::memory_order_relaxed)) {
    mark_new_block(static_cast<char*>(moved) + entry.bytes.size(), size - entry.bytes.size());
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
