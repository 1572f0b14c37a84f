#include "layer/host/address_space/heap_map.hpp"
#include "common/base/errno_kept.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace clvet::host {
namespace {

/// Fills an empty slot with zeroed pages, by bare system calls: an interposer of mmap might allocate.
template <class T>
T* get_or_map(std::atomic<T*>& slot) {
  T* known = slot.load(std::memory_order_acquire);
  if (known != nullptr) return known;
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  const long mapped = syscall(SYS_mmap, 0L, sizeof(T), PROT_READ | PROT_WRITE, flags, -1, 0L);
  if (mapped == -1) return nullptr;
  syscall(SYS_madvise, mapped, sizeof(T), MADV_NOHUGEPAGE);
  if (slot.compare_exchange_strong(known, reinterpret_cast<T*>(mapped))) return reinterpret_cast<T*>(mapped);
  syscall(SYS_munmap, mapped, sizeof(T));
  return known;
}

}  // namespace

HeapMap::Leaf* HeapMap::make_leaf(uintptr_t address) {
  const uintptr_t index = address >> (kLeafShift + kBranchBits);
  if (index >= kBranchSize || is_incomplete()) return nullptr;
  const ErrnoKept errno_kept;
  Branch* branch = get_or_map(branches_[index]);
  Leaf* leaf = branch != nullptr ? get_or_map((*branch)[(address >> kLeafShift) % kBranchSize]) : nullptr;
  return leaf;
}

void HeapMap::insert_slowly(uintptr_t start, uint64_t size) {
  if (size >> (64 - kStartBits) != 0) return;
  Leaf* leaf = leaf_of(start);
  if (leaf == nullptr) leaf = make_leaf(start);
  if (leaf == nullptr) {
    is_incomplete_ = true;
    return;
  }
  uint64_t code = size;
  if (size >= kSmallLimit) {
    const size_t tier = tier_of(size);
    const uint64_t place = start % (uint64_t{1} << kTierShifts[tier]) / 16;
    leaf->large_cell(tier, start).store(size << kStartBits | place, std::memory_order_relaxed);
    code = kSmallLimit + tier;
    uint64_t largest = largest_.load(std::memory_order_relaxed);
    while (size > largest && !largest_.compare_exchange_weak(largest, size)) {
    }
  }
  leaf->cell(start).store(encode(start, code), std::memory_order_relaxed);
}

void HeapMap::populate(ByteRange addresses) const {
  const uint64_t span_of_page = getpagesize() / sizeof(Cell) * kCellSpan;
  for (uintptr_t begin = addresses.begin / span_of_page * span_of_page; begin < addresses.end;) {
    const uintptr_t end = std::min(addresses.end, (begin / kLeafSpan + 1) * kLeafSpan);
    if (Leaf* leaf = leaf_of(begin))
      madvise(&leaf->cell(begin), (end - begin) / kCellSpan * sizeof(Cell), MADV_POPULATE_WRITE);
    begin = end;
  }
}

uintptr_t HeapMap::small_start_before(uintptr_t address) const {
  uintptr_t base = address / kCellSpan * kCellSpan;
  for (; base != 0 && address - base < kSmallLimit + kCellSpan; base -= kCellSpan) {
    Leaf* leaf = leaf_of(base);
    const uint16_t cell = leaf != nullptr ? leaf->cell(base).load(std::memory_order_relaxed) : 0;
    const uintptr_t start = base + (cell & kUpperHalf ? kCellSpan / 2 : 0);
    if (cell != 0 && start <= address) return start;
  }
  return 0;
}

uintptr_t HeapMap::large_start_before(size_t tier, uintptr_t address) const {
  const uint64_t span = uint64_t{1} << kTierShifts[tier];
  uint64_t reach = largest_.load(std::memory_order_relaxed);
  if (tier + 1 < kTierShifts.size()) reach = std::min(reach, uint64_t{1} << kTierShifts[tier + 1]);
  for (uintptr_t base = address / span * span;; base -= span) {
    Leaf* leaf = leaf_of(base);
    const uint64_t cell = leaf != nullptr ? leaf->large_cell(tier, base).load(std::memory_order_relaxed) : 0;
    const uintptr_t start = base + cell % (uint64_t{1} << kStartBits) * 16;
    if (cell != 0 && start <= address) return start;
    if (base == 0 || address - base >= reach) return 0;
  }
}

std::optional<HeapMap::Entry> HeapMap::find(uintptr_t address) const {
  const auto holds_address = [&](const Entry& entry) {
    return entry.status != Status::none && (entry.bytes.contains(address) || entry.bytes.begin == address);
  };
  // Blocks are disjoint, so only the nearest start can be the one.
  if (const uintptr_t start = small_start_before(address)) {
    const Entry entry = at(start);
    return holds_address(entry) ? std::optional(entry) : std::nullopt;
  }
  for (size_t tier = 0; tier < kTierShifts.size(); ++tier) {
    const Entry entry = at(large_start_before(tier, address));
    if (holds_address(entry)) return entry;
  }
  return std::nullopt;
}

}  // namespace clvet::host
