// A snapshot copies the application's bytes, to tell later whether they have changed. It never faults.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "common/base/byte_range.hpp"

namespace clvet::guard {

class ByteSnapshot {
 public:
  /// Only the two ends of a long range are kept, which bounds the cost.
  void add(ByteRange addresses);

  /// Finds a byte in `within` that differs now. Bytes that cannot be read count as unchanged.
  std::optional<uintptr_t> first_change(ByteRange within = {0, UINT64_MAX}) const;

 private:
  struct Piece {
    uintptr_t begin;
    std::vector<std::byte> bytes;
  };

  std::vector<Piece> pieces_;
};

}  // namespace clvet::guard
