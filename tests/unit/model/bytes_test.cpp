// Regions and sets of ranges against sets of single bytes.
#include <gtest/gtest.h>

#include <bitset>
#include <random>

#include "common/base/range_set.hpp"
#include "layer/model/region.hpp"

namespace clvet {
namespace {

constexpr size_t kBytes = 512;
using ByteSet = std::bitset<kBytes>;

ByteSet bytes_of(ByteRange range) {
  ByteSet bytes;
  for (uint64_t byte = range.begin; byte < range.end; ++byte) bytes.set(byte);
  return bytes;
}

std::pair<Region, ByteSet> random_box(std::mt19937& random) {
  const size_t origin[] = {random() % 4, random() % 3, random() % 2};
  const size_t extent[] = {1 + random() % 5, 1 + random() % 4, 1 + random() % 3};
  const size_t row_pitch = extent[0] + random() % 4;
  const size_t slice_pitch = row_pitch * (extent[1] + random() % 3);
  ByteSet bytes;
  for (size_t z = origin[2]; z < origin[2] + extent[2]; ++z) {
    for (size_t y = origin[1]; y < origin[1] + extent[1]; ++y) {
      bytes |= bytes_of(ByteRange::sized(z * slice_pitch + y * row_pitch + origin[0], extent[0]));
    }
  }
  return {Region::rect(origin, extent, row_pitch, slice_pitch), bytes};
}

TEST(Region, BoxesOverlapExactlyWhenTheyShareAByte) {
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    const auto [first, first_bytes] = random_box(random);
    const auto [second, second_bytes] = random_box(random);
    const ByteSet shared = first_bytes & second_bytes;
    const std::optional<ByteRange> found = first.overlap(second);
    ASSERT_EQ(found.has_value(), shared.any()) << "round " << round;
    ASSERT_TRUE((bytes_of(found.value_or(ByteRange{})) & ~shared).none()) << "round " << round;
  }
}

TEST(Region, HugeBoxesSaturateInsteadOfWrapping) {
  const size_t extent[] = {16, size_t{1} << 62, 4};
  EXPECT_EQ(Region::rect(nullptr, extent, 32, 0).hull().end, UINT64_MAX);
}

TEST(RangeSet, HoldsWhatWasAddedAndNotRemoved) {
  std::mt19937 random(2);
  const auto random_range = [&] { return ByteRange::sized(random() % (kBytes - 40), random() % 40); };
  RangeSet set;
  ByteSet bytes;
  for (int round = 0; round < 3000; ++round) {
    const ByteRange changed = random_range();
    if (random() % 2 == 0) {
      set.add(changed);
      bytes |= bytes_of(changed);
    } else {
      set.remove(changed);
      bytes &= ~bytes_of(changed);
    }

    const ByteRange asked = random_range();
    ByteRange run{asked.begin, asked.begin};
    while (run.begin < asked.end && !bytes[run.begin]) run.end = ++run.begin;
    while (run.end < asked.end && bytes[run.end]) ++run.end;
    ASSERT_EQ(set.first_within(asked), run.empty() ? std::nullopt : std::optional(run)) << "round " << round;
  }
}

}  // namespace
}  // namespace clvet
