#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "common/base/byte_range.hpp"

namespace clvet {

/// Keeps a set of bytes as disjoint ranges.
class RangeSet {
 public:
  void add(ByteRange range);
  void remove(ByteRange range);

  bool empty() const { return ends_.empty(); }
  size_t range_count() const { return ends_.size(); }

  /// Returns the first run of bytes within `range` that the set holds.
  std::optional<ByteRange> first_within(ByteRange range) const;

 private:
  std::map<uint64_t, uint64_t> ends_;  // by beginning
};

}  // namespace clvet
