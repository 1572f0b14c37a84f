#include "layer/model/unwritten_bytes.hpp"

namespace clvet {
namespace {

// Past these limits, whole ranges count as written.
constexpr uint64_t kMaxRowsTracked = 1024;
constexpr size_t kMaxUnwrittenRanges = 4096;

}  // namespace

void UnwrittenBytes::remove(const Region& region) {
  if (region.rows * region.slices > kMaxRowsTracked) {
    ranges_.remove(region.hull());
  } else {
    region.for_each_row([&](ByteRange row) {
      ranges_.remove(row);
      return true;
    });
  }
  if (ranges_.range_count() > kMaxUnwrittenRanges) ranges_ = {};
}

void UnwrittenBytes::forget() {
  ranges_ = {};
  ++generation_;
}

void UnwrittenBytes::note_copied(const UnwrittenBytes& source, ByteRange from, uint64_t to) {
  const std::vector<ByteRange> carried = source.all_within(from);
  note_written(Region::of(ByteRange::sized(to, from.size())));
  for (const ByteRange range : carried) ranges_.add(range.shifted(to - from.begin));
}

void UnwrittenBytes::note_unwritten_by_host(std::span<const ByteRange> ranges, HostOrigin origin) {
  if (ranges.empty()) return;
  for (const ByteRange range : ranges) ranges_.add(range);
  from_host_ = ranges.front().hull(ranges.back());
  host_origin_ = origin;
  ++generation_;
}

std::vector<ByteRange> UnwrittenBytes::all_within(ByteRange range) const {
  std::vector<ByteRange> found;
  while (const std::optional<ByteRange> next = first_within(range)) {
    found.push_back(*next);
    range.begin = next->end;
  }
  return found;
}

const UnwrittenBytes::HostOrigin* UnwrittenBytes::host_origin_of(ByteRange range) const {
  return from_host_.contains(range) ? &host_origin_ : nullptr;
}

}  // namespace clvet
