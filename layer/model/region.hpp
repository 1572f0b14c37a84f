#pragma once

#include <cstdint>
#include <optional>

#include "common/base/byte_range.hpp"

namespace clvet {

/// A region is a box of bytes, made of slices of rows of `width` bytes. A plain range has one row. Sizes saturate
/// instead of wrapping.
struct Region {
  uint64_t offset = 0;
  uint64_t width = 0;
  uint64_t rows = 1;
  uint64_t row_pitch = 0;
  uint64_t slices = 1;
  uint64_t slice_pitch = 0;

  static Region of(ByteRange bytes) { return {bytes.begin, bytes.size()}; }

  /// Makes a region from the arguments of a ...Rect call, where a pitch of 0 means tightly packed. `origin` may be
  /// null.
  static Region rect(const size_t* origin, const size_t* extent, uint64_t row_pitch, uint64_t slice_pitch);

  bool empty() const { return width == 0 || rows == 0 || slices == 0; }
  bool contiguous() const { return rows == 1 && slices == 1; }

  /// Returns the range from the first byte to the last.
  ByteRange hull() const { return contiguous() ? ByteRange::sized(offset, width) : box_hull(); }
  Region shifted(uint64_t distance) const;

  /// Returns the first run of bytes that both hold.
  std::optional<ByteRange> overlap(const Region& other) const;

  template <class Visit>
  void for_each_row(Visit visit) const {
    for (uint64_t slice = 0; slice < slices; ++slice) {
      for (uint64_t row = 0; row < rows; ++row) {
        if (!visit(ByteRange::sized(offset + slice * slice_pitch + row * row_pitch, width))) return;
      }
    }
  }

  friend bool operator==(const Region&, const Region&) = default;

 private:
  ByteRange box_hull() const;
};

uint64_t saturating_add(uint64_t a, uint64_t b);
uint64_t saturating_multiply(uint64_t a, uint64_t b);

}  // namespace clvet
