#include "layer/model/region.hpp"

#include <algorithm>
#include <utility>

namespace clvet {
namespace {

/// Joins rows and slices that follow each other directly.
Region flattened(Region box) {
  if (box.rows == 1) {
    box.rows = std::exchange(box.slices, 1);
    box.row_pitch = box.slice_pitch;
  }
  if (box.slices > 1 && box.slice_pitch == saturating_multiply(box.rows, box.row_pitch)) {
    box.rows = saturating_multiply(box.rows, std::exchange(box.slices, 1));
  }
  if (box.row_pitch == box.width) {
    box.width = saturating_multiply(box.width, box.rows);
    box.rows = std::exchange(box.slices, 1);
    box.row_pitch = box.slice_pitch;
  }
  if (box.rows == 1) box.row_pitch = 0;
  if (box.slices == 1) box.slice_pitch = 0;
  return box;
}

/// Returns the first of `count` pieces, `pitch` apart from `start` on and `size` long, that ends after `byte`.
uint64_t first_ending_after(uint64_t start, uint64_t size, uint64_t pitch, uint64_t count, uint64_t byte) {
  const uint64_t first_end = saturating_add(start, size);
  if (byte < first_end) return 0;
  return pitch == 0 ? count : (byte - first_end) / pitch + 1;
}

std::optional<ByteRange> overlap_with_range(const Region& box, ByteRange range) {
  const uint64_t slice_size = saturating_add(saturating_multiply(box.rows - 1, box.row_pitch), box.width);
  const uint64_t slice = first_ending_after(box.offset, slice_size, box.slice_pitch, box.slices, range.begin);
  if (slice >= box.slices) return std::nullopt;
  const uint64_t start = box.offset + slice * box.slice_pitch;
  const uint64_t row = first_ending_after(start, box.width, box.row_pitch, box.rows, range.begin);
  const ByteRange shared = ByteRange::sized(start + row * box.row_pitch, box.width).intersect(range);
  if (shared.empty()) return std::nullopt;
  return shared;
}

}  // namespace

uint64_t saturating_add(uint64_t a, uint64_t b) {
  uint64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

uint64_t saturating_multiply(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

Region Region::rect(const size_t* origin, const size_t* extent, uint64_t row_pitch, uint64_t slice_pitch) {
  if (extent == nullptr) return {};
  Region box{0, extent[0], extent[1], row_pitch != 0 ? row_pitch : extent[0], extent[2], slice_pitch};
  if (slice_pitch == 0) box.slice_pitch = saturating_multiply(box.rows, box.row_pitch);
  if (origin != nullptr) {
    box.offset = saturating_add(origin[0], saturating_multiply(origin[1], box.row_pitch));
    box.offset = saturating_add(box.offset, saturating_multiply(origin[2], box.slice_pitch));
  }
  return box.empty() ? Region{box.offset} : flattened(box);
}

ByteRange Region::box_hull() const {
  if (empty()) return {offset, offset};
  const uint64_t last_row =
      saturating_add(saturating_multiply(slices - 1, slice_pitch), saturating_multiply(rows - 1, row_pitch));
  return ByteRange::sized(offset, saturating_add(last_row, width));
}

Region Region::shifted(uint64_t distance) const {
  Region moved = *this;
  moved.offset = saturating_add(offset, distance);
  return moved;
}

std::optional<ByteRange> Region::overlap(const Region& other) const {
  if (!hull().overlaps(other.hull())) return std::nullopt;
  const bool fewer_rows = saturating_multiply(rows, slices) <= saturating_multiply(other.rows, other.slices);
  const Region& walked = fewer_rows ? *this : other;
  const Region& searched = fewer_rows ? other : *this;
  const uint64_t end = searched.hull().end;
  std::optional<ByteRange> shared;
  walked.for_each_row([&](ByteRange row) {
    shared = overlap_with_range(searched, row);
    return !shared && row.begin < end;
  });
  return shared;
}

}  // namespace clvet
