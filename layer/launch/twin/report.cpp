#include "layer/launch/twin/report.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

namespace clvet::twin {
namespace {

template <class Value>
Value read_at(std::span<const std::byte> bytes, uint64_t offset) {
  Value value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

WorkItem unflatten(uint64_t linear, const std::array<uint64_t, 3>& extent) {
  return {linear % extent[0], linear / extent[0] % extent[1], linear / extent[0] / extent[1]};
}

uint64_t groups_along(uint64_t global, uint64_t local) { return (global + local - 1) / local; }

std::map<uint32_t, twin_abi::Record> lowest_by_channel(std::span<const std::byte> bytes, size_t slots) {
  const auto header = read_at<twin_abi::Header>(bytes, 0);
  std::map<uint32_t, twin_abi::Record> lowest;
  const auto read_records = [&](uint32_t first, uint32_t count) {
    for (uint32_t i = first; i < first + count; ++i) {
      const auto record =
          read_at<twin_abi::Record>(bytes, twin_abi::records_offset(slots) + i * sizeof(twin_abi::Record));
      if (record.channel >= slots * twin_abi::kKinds) continue;
      const auto [known, is_new] = lowest.try_emplace(record.channel, record);
      if (record.work_item < known->second.work_item) known->second = record;
    }
  };
  read_records(0, std::min(header.first_records, twin_abi::kFirstRecords));
  read_records(twin_abi::kFirstRecords, std::min(header.better_records, twin_abi::kBetterRecords));
  return lowest;
}

}  // namespace

Report::Report(std::span<const std::byte> bytes, size_t slots, const proof::NDRange& range) : range_(range) {
  if (bytes.size() < twin_abi::report_size(slots)) return;
  const auto header = read_at<twin_abi::Header>(bytes, 0);
  has_started_ = header.local_size[0] != 0;
  for (size_t i = 0; i < 3; ++i) local_size_[i] = std::max(header.local_size[i], 1U);
  for (const auto& [channel, record] : lowest_by_channel(bytes, slots)) {
    WorkItem id = unflatten(record.work_item, range.global);
    for (size_t i = 0; i < 3; ++i) id[i] += range.offset[i];
    const auto counters = read_at<twin_abi::Channel>(bytes, sizeof header + channel * sizeof(twin_abi::Channel));
    observations_.push_back({.kind = static_cast<twin_abi::Kind>(channel % twin_abi::kKinds),
                             .slot = channel / twin_abi::kKinds,
                             .object = record.object,
                             .work_item = id,
                             .work_items = counters.work_items,
                             .first = record.first,
                             .second = record.second});
  }
}

ConflictingAccess Report::conflict_of(const Observation& race) const {
  ConflictingAccess conflict{.slot = static_cast<uint32_t>(race.second >> twin_abi::kStampSlotShift) - 1};
  conflict.needs_smaller_groups =
      static_cast<uint8_t>(race.second >> twin_abi::kStampHashShift) == twin_abi::kNeedsSmallerGroups;
  const uint64_t clock = race.second & twin_abi::kStampClockMask;
  if (clock == twin_abi::kStampClockMask) return conflict;

  const uint64_t number = clock & ((uint64_t{1} << item_bits_for(range_)) - 1);
  const uint64_t group_size = local_size_[0] * local_size_[1] * local_size_[2];
  std::array<uint64_t, 3> groups{};
  for (size_t i = 0; i < 3; ++i) groups[i] = groups_along(range_.global[i], local_size_[i]);
  const WorkItem group = unflatten(number / group_size, groups);
  WorkItem id = unflatten(number % group_size, local_size_);
  conflict.same_group = true;
  for (size_t i = 0; i < 3; ++i) {
    id[i] += range_.offset[i] + group[i] * local_size_[i];
    conflict.same_group &= (race.work_item[i] - range_.offset[i]) / local_size_[i] == group[i];
  }
  conflict.work_item = id;
  return conflict;
}

uint32_t item_bits_for(const proof::NDRange& range) {
  uint64_t items = 1;
  for (size_t i = 0; i < range.dimensions; ++i) {
    // A short last group is numbered as if it were full.
    uint64_t numbered = range.global[i];
    if (!range.uniform_groups) {
      numbered =
          range.local_given ? groups_along(range.global[i], range.local[i]) * range.local[i] : 2 * range.global[i];
    }
    if (__builtin_mul_overflow(items, numbered, &items)) return 64;
  }
  return std::max<uint32_t>(std::bit_width(items - 1), 1);
}

}  // namespace clvet::twin
