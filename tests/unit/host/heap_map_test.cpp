// The map never touches the blocks that it lists, so these addresses are made up.
#include "layer/host/address_space/heap_map.hpp"

#include <gtest/gtest.h>

#include <map>
#include <memory>
#include <random>

namespace clvet::host {
namespace {

using Blocks = std::map<uintptr_t, ByteRange>;

/// Close neighbours of every size class, laid out as glibc would.
Blocks random_blocks(std::mt19937_64& random) {
  Blocks blocks;
  uintptr_t next = (uintptr_t{1} << 37) - 4096 * (random() % 64);  // across a boundary of the top table
  for (int count = 0; count < 200; ++count) {
    const uint64_t power = uint64_t{1} << random() % 28;
    const uint64_t size = random() % 2 == 0 ? random() % power : power - random() % 2;
    blocks[next] = ByteRange::sized(next, size);
    next += std::max<uint64_t>(32, (size + 8 + 15) / 16 * 16);
  }
  return blocks;
}

std::optional<ByteRange> expected_at(const Blocks& blocks, uintptr_t address) {
  const auto next = blocks.upper_bound(address);
  if (next == blocks.begin()) return std::nullopt;
  const ByteRange block = std::prev(next)->second;
  return block.contains(address) || block.begin == address ? std::optional(block) : std::nullopt;
}

TEST(HeapMap, FindsWhatAnOrderedMapFinds) {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    std::mt19937_64 random(seed);
    const auto map = std::make_unique<HeapMap>();
    const Blocks all = random_blocks(random);
    Blocks live = all;
    for (const auto& [start, block] : all) map->insert(start, block.size());
    for (const auto& [start, block] : all) {
      if (random() % 3 != 0) continue;
      map->erase(block);
      live.erase(start);
    }

    for (const auto& [start, block] : all) {
      for (const uintptr_t address : {start - 1, start, start + block.size() / 2, block.end - 1, block.end}) {
        const auto found = map->find(address);
        ASSERT_EQ(found ? std::optional(found->bytes) : std::nullopt, expected_at(live, address))
            << "seed " << seed << ", offset " << address - start << " of " << block.size();
      }
    }
  }
}

TEST(HeapMap, OnlyTheStartOfASmallLiveBlockTakesTheQuickFree) {
  const auto map = std::make_unique<HeapMap>();
  const auto is_quick = [&](uintptr_t start) { return HeapMap::is_small_and_live(*map->cell_at(start), start); };
  map->insert(0x10000, 2047);
  map->insert(0x20000, 2048);
  EXPECT_TRUE(is_quick(0x10000));
  EXPECT_FALSE(is_quick(0x10010));
  EXPECT_FALSE(is_quick(0x20000));
  map->set_status(0x10000, HeapMap::Status::used_by_opencl);
  EXPECT_FALSE(is_quick(0x10000));
}

}  // namespace
}  // namespace clvet::host
