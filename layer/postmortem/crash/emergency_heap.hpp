// The report of a crash allocates from this heap, because the process's own may be damaged or locked for good.
#pragma once

#include <cstddef>
#include <span>

namespace clvet::crash {

class EmergencyHeap {
 public:
  /// From now on, all of clvet's `new` takes from these bytes, and its `delete` does nothing.
  void take_over(std::span<std::byte> bytes) { rest_ = bytes; }
  bool has_taken_over() const { return rest_.data() != nullptr; }

  /// Returns null when the heap is used up.
  void* allocate(size_t size) {
    const size_t rounded = (size / alignof(std::max_align_t) + 1) * alignof(std::max_align_t);
    if (size > rest_.size() || rounded > rest_.size()) return nullptr;
    void* block = rest_.data();
    rest_ = rest_.subspan(rounded);
    return block;
  }

 private:
  std::span<std::byte> rest_;
};

constinit inline EmergencyHeap emergency_heap;

}  // namespace clvet::crash
