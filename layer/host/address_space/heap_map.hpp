// Finds the heap block that holds an address. It takes no lock and never calls the allocator.
//
// Blocks start at least 32 bytes apart, so each has a 16-bit cell of its own, which holds a small block's size. A
// larger block is also listed in a tier whose cells span no more than it does. Either way a search looks at few cells.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "common/base/byte_range.hpp"

namespace clvet::host {

class HeapMap {
 public:
  enum class Status : uint8_t {
    none,
    live,
    used_by_opencl,  // The block is live, and OpenCL has been given some of it.
    freed,           // The application has freed the block, which is kept from the allocator for now.
  };

  using Cell = std::atomic<uint16_t>;

  struct Entry {
    ByteRange bytes;
    Status status = Status::none;
  };

  /// `start` is a multiple of 16. When there is no memory to list the block in, it stays unknown.
  [[gnu::always_inline]] void insert(uintptr_t start, uint64_t size) {
    Leaf* leaf = leaf_of(start);
    if (leaf == nullptr || size >= kSmallLimit) [[unlikely]]
      return insert_slowly(start, size);
    leaf->cell(start).store(encode(start, size), std::memory_order_relaxed);
  }

  /// Gives the block that starts exactly here, or an entry with Status::none.
  [[gnu::always_inline]] Entry at(uintptr_t start) const {
    Leaf* leaf = leaf_of(start);
    const uint16_t cell = leaf != nullptr ? leaf->cell(start).load(std::memory_order_relaxed) : 0;
    if (cell == 0 || (start & (kCellSpan - 1)) != (cell & kUpperHalf ? kCellSpan / 2 : 0)) return {};
    const uint64_t code = cell >> kSizeShift;
    const uint64_t size = code < kSmallLimit ? code : large_size(*leaf, start, code - kSmallLimit);
    return {{start, start + size}, static_cast<Status>(cell & kStatusBits)};
  }

  /// Gives the cell for a block that starts here, which holds 0 if none does. It is null when no block was ever near.
  [[gnu::always_inline]] Cell* cell_at(uintptr_t start) const {
    Leaf* leaf = leaf_of(start);
    return leaf != nullptr ? &leaf->cell(start) : nullptr;
  }

  /// Tells whether the block is live and listed in this cell alone, so that storing 0 erases it.
  [[gnu::always_inline]] static bool is_small_and_live(uint16_t cell, uintptr_t start) {
    return (cell & (kUpperHalf | kStatusBits)) == encode(start, 0) && cell >> kSizeShift < kSmallLimit;
  }

  [[gnu::always_inline]] static void set_status(Cell& cell, Status status) {
    cell.store((cell.load(std::memory_order_relaxed) & ~kStatusBits) | static_cast<uint16_t>(status),
               std::memory_order_relaxed);
  }

  /// This and the next may be called only for a block that is listed.
  void set_status(uintptr_t start, Status status) const { set_status(*cell_at(start), status); }

  [[gnu::always_inline]] void erase(ByteRange block) {
    Leaf& leaf = *leaf_of(block.begin);
    leaf.cell(block.begin).store(0, std::memory_order_relaxed);
    if (block.size() >= kSmallLimit)
      leaf.large_cell(tier_of(block.size()), block.begin).store(0, std::memory_order_relaxed);
  }

  /// Finds the block that holds this byte, or that starts here and is empty.
  std::optional<Entry> find(uintptr_t address) const;

  /// Gets the pages for these addresses' cells at once, where first use would take up to two faults for each.
  void populate(ByteRange addresses) const;

  /// Tells whether some block could not be listed.
  bool is_incomplete() const { return is_incomplete_.load(std::memory_order_relaxed); }

 private:
  static constexpr uint64_t kCellSpan = 32;
  static constexpr uint16_t kStatusBits = 3;
  static constexpr uint16_t kUpperHalf = 4;
  static constexpr int kSizeShift = 3;

  // A tier's cells span 2^shift bytes, and its blocks are at least that large. A cell holds a size, and below it a
  // start in units of 16 bytes.
  static constexpr std::array<int, 3> kTierShifts{11, 18, 25};
  static constexpr uint64_t kSmallLimit = uint64_t{1} << kTierShifts[0];
  static constexpr int kStartBits = kTierShifts[2] - 4;

  static constexpr int kLeafShift = 26;
  static constexpr int kBranchBits = 11;
  static constexpr uint64_t kLeafSpan = uint64_t{1} << kLeafShift;
  static constexpr size_t kBranchSize = size_t{1} << kBranchBits;

  struct Leaf {
    Cell& cell(uintptr_t address) { return cells[address % kLeafSpan / kCellSpan]; }
    std::atomic<uint64_t>& large_cell(size_t tier, uintptr_t address) {
      // As in a binary heap, a tier with n cells takes the places from n to 2n.
      return large_cells[(kLeafSpan + address % kLeafSpan) >> kTierShifts[tier]];
    }

    std::array<Cell, kLeafSpan / kCellSpan> cells;
    std::array<std::atomic<uint64_t>, 2 * kLeafSpan / kSmallLimit> large_cells;
  };
  using Branch = std::array<std::atomic<Leaf*>, kBranchSize>;

  static uint16_t encode(uintptr_t start, uint64_t code) {
    return code << kSizeShift | (start % kCellSpan != 0 ? kUpperHalf : 0) | static_cast<uint16_t>(Status::live);
  }
  static size_t tier_of(uint64_t size) { return (size >> kTierShifts[1] != 0) + (size >> kTierShifts[2] != 0); }
  static uint64_t large_size(Leaf& leaf, uintptr_t start, size_t tier) {
    return leaf.large_cell(tier, start).load(std::memory_order_relaxed) >> kStartBits;
  }

  [[gnu::always_inline]] Leaf* leaf_of(uintptr_t address) const {
    const uintptr_t index = address >> (kLeafShift + kBranchBits);
    const Branch* branch = index < kBranchSize ? branches_[index].load(std::memory_order_acquire) : nullptr;
    return branch != nullptr ? (*branch)[(address >> kLeafShift) % kBranchSize].load(std::memory_order_acquire)
                             : nullptr;
  }

  void insert_slowly(uintptr_t start, uint64_t size);
  Leaf* make_leaf(uintptr_t address);
  uintptr_t small_start_before(uintptr_t address) const;
  uintptr_t large_start_before(size_t tier, uintptr_t address) const;

  std::array<std::atomic<Branch*>, kBranchSize> branches_{};
  std::atomic<uint64_t> largest_{0};
  std::atomic<bool> is_incomplete_{false};
};

/// The hooks of the allocator write this map. Checks read it through blocks.hpp and heap_blocks.hpp.
constinit inline HeapMap heap_map;

}  // namespace clvet::host
