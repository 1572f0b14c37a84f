#include "layer/model/unwritten_bytes.hpp"

#include <gtest/gtest.h>

namespace clvet {
namespace {

using Ranges = std::vector<ByteRange>;
constexpr ByteRange kEverything{0, UINT64_MAX};

TEST(UnwrittenBytes, ARectangleLeavesWhatLiesBetweenItsRows) {
  UnwrittenBytes bytes(32);
  const size_t extent[] = {4, 2, 1};
  bytes.note_written(Region::rect(nullptr, extent, 16, 0));
  EXPECT_EQ(bytes.all_within(kEverything), (Ranges{{4, 16}, {20, 32}}));
}

TEST(UnwrittenBytes, ACopyCarriesThemAlongEvenWithinOneStorage) {
  UnwrittenBytes bytes(32);
  bytes.note_written(Region::of({0, 4}));
  bytes.note_written(Region::of({16, 32}));
  bytes.note_copied(bytes, {0, 8}, 20);
  EXPECT_EQ(bytes.all_within(kEverything), (Ranges{{4, 16}, {24, 28}}));
}

TEST(UnwrittenBytes, TheHostCanMakeThemUnwrittenAgain) {
  UnwrittenBytes bytes;
  const uint32_t before = bytes.generation();
  bytes.note_unwritten_by_host(Ranges{{8, 12}, {20, 24}}, {.by_mapping = true});
  EXPECT_NE(bytes.generation(), before);
  EXPECT_EQ(bytes.first_within({12, 32}), (ByteRange{20, 24}));
  ASSERT_NE(bytes.host_origin_of({20, 24}), nullptr);
  EXPECT_TRUE(bytes.host_origin_of({20, 24})->by_mapping);
  EXPECT_EQ(bytes.host_origin_of({0, 12}), nullptr);
}

TEST(UnwrittenBytes, TooManyPiecesCountAsWritten) {
  UnwrittenBytes bytes(1 << 20);
  for (uint64_t at = 0; at < 10000; at += 2) bytes.note_written(Region::of({at, at + 1}));
  EXPECT_TRUE(bytes.empty());
}

}  // namespace
}  // namespace clvet
