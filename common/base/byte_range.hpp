#pragma once

#include <algorithm>
#include <cstdint>

namespace clvet {

/// Stands for the bytes [begin, end) of some object.
struct ByteRange {
  uint64_t begin = 0;
  uint64_t end = 0;

  /// Saturates, so a wild size from the application cannot wrap around.
  static constexpr ByteRange sized(uint64_t begin, uint64_t size) {
    return {begin, size > UINT64_MAX - begin ? UINT64_MAX : begin + size};
  }

  constexpr bool empty() const { return end <= begin; }
  constexpr uint64_t size() const { return empty() ? 0 : end - begin; }
  constexpr bool contains(uint64_t byte) const { return begin <= byte && byte < end; }
  constexpr bool contains(ByteRange other) const { return begin <= other.begin && other.end <= end; }
  constexpr ByteRange intersect(ByteRange other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  constexpr bool overlaps(ByteRange other) const { return !intersect(other).empty(); }
  constexpr ByteRange shifted(uint64_t offset) const { return {begin + offset, end + offset}; }

  /// Returns the smallest range that holds both.
  constexpr ByteRange hull(ByteRange other) const {
    if (empty()) return other;
    if (other.empty()) return *this;
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }

  friend constexpr bool operator==(ByteRange, ByteRange) = default;
};

}  // namespace clvet
