// The index of mappings against a scan of all that were ever made.
#include "layer/model/mapping.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>
#include <vector>

namespace clvet {
namespace {

ByteRange random_mapped_range(std::mt19937& random) {
  // Few starts and sizes make the same region come again.
  return ByteRange::sized(random() % 16 * 31, uint64_t{3} << random() % 8);
}

TEST(MappingTable, FindsEachRegionThatMayStillBeMapped) {
  std::mt19937 random(1);
  for (int round = 0; round < 30; ++round) {
    Order order;
    std::array<Timeline, 2> queues;
    MappingTable table;
    std::vector<std::shared_ptr<Mapping>> all;
    for (int step = 0; step < 200; ++step) {
      const Position command = order.append(queues[random() % queues.size()], {}, Fence::none);
      const MappingTable::Query query{
          .bytes = random_mapped_range(random), .only_writers = random() % 2 == 0, .command = &command};
      std::set<std::pair<uint64_t, uint64_t>> expected;
      for (const auto& mapping : all) {
        const bool may_be_open = mapping->open || !order.precedes(mapping->unmap_position.tick, command);
        const bool conflicts =
            mapping->region.hull().overlaps(query.bytes) && (mapping->writes() || !query.only_writers);
        if (may_be_open && conflicts) expected.emplace(mapping->region.offset, mapping->region.width);
      }
      std::set<std::pair<uint64_t, uint64_t>> found;
      table.find(query, order, [&](const Mapping& mapping) {
        found.emplace(mapping.region.offset, mapping.region.width);
        return false;
      });
      ASSERT_EQ(found, expected) << "round " << round << ", step " << step;

      if (all.empty() || random() % 3 == 0) {
        const cl_map_flags flags = random() % 2 == 0 ? CL_MAP_READ : CL_MAP_WRITE;
        table.add(all.emplace_back(
            std::make_shared<Mapping>(Mapping{.region = Region::of(random_mapped_range(random)), .flags = flags})));
      } else if (const auto& chosen = all[random() % all.size()]; chosen->open) {
        table.change(chosen, [&](Mapping& mapping) {
          mapping.open = false;
          mapping.unmap_position = command;
        });
      }
      table.note_command(command, order);
      if (random() % 20 == 0) order.complete(command);
    }
  }
}

}  // namespace
}  // namespace clvet
