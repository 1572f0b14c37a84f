#include "layer/model/mapping.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "layer/model/memory.hpp"

namespace clvet {
namespace {

ByteRange indexed_bytes(const Mapping& mapping, MappingTable::By by) {
  return by == MappingTable::By::region ? mapping.region.hull() : mapping.memory_bytes;
}

/// A command that follows the later unmap also follows the earlier one.
bool stands_for(const Mapping& later, const Mapping& earlier, const Order& order) {
  return later.region == earlier.region && later.memory_serial == earlier.memory_serial &&
         later.writes() == earlier.writes() && order.precedes(earlier.unmap_position.tick, later.unmap_position);
}

}  // namespace

MappingTable::RangeKey MappingTable::range_key(const Mapping& mapping, By by) {
  const ByteRange bytes = indexed_bytes(mapping, by);
  Purpose purpose = mapping.writes() ? Purpose::write : Purpose::read;
  if (mapping.coherent) purpose = Purpose::coherent;
  return {by, mapping.open, purpose, static_cast<int>(std::bit_width(bytes.size())), bytes.begin, mapping.serial};
}

MappingTable::PointerKey MappingTable::pointer_key(const Mapping& mapping) {
  const uint64_t rank = mapping.is_of_svm() ? UINT64_MAX - mapping.serial : mapping.serial;
  return {reinterpret_cast<uintptr_t>(mapping.pointer), mapping.memory_serial, rank};
}

MappingTable::Entry MappingTable::find_open(const Memory& memory, const void* pointer) const {
  const auto found = open_by_pointer_.lower_bound({reinterpret_cast<uintptr_t>(pointer), memory.serial});
  if (found == open_by_pointer_.end()) return nullptr;
  const Entry& mapping = found->second;
  return mapping->pointer == pointer && mapping->memory_serial == memory.serial ? mapping : nullptr;
}

MappingTable::Entry MappingTable::find(const Query& query, const Order& order,
                                       const std::function<bool(const Mapping&)>& accepts) const {
  const auto find_among = [&](bool open, const std::function<bool(const Mapping&)>& counts) {
    const Entry writer = find_in_group({query.by, open, Purpose::write}, query.bytes, counts);
    return writer || query.only_writers ? writer : find_in_group({query.by, open, Purpose::read}, query.bytes, counts);
  };
  if (Entry open = has_open() ? find_among(true, accepts) : nullptr) return open;
  if (query.command == nullptr || unmapped_ == 0) return nullptr;
  if (after_unmaps_ && order.precedes(*after_unmaps_, *query.command)) return nullptr;
  return find_among(false, [&](const Mapping& mapping) {
    ++work_since_sweep_;
    return !order.precedes(mapping.unmap_position.tick, *query.command) && accepts(mapping);
  });
}

MappingTable::Entry MappingTable::find_in_group(RangeKey group, ByteRange bytes,
                                                const std::function<bool(const Mapping&)>& accepts) const {
  auto each = by_range_.lower_bound(group);
  while (each != by_range_.end()) {
    const auto& [key, mapping] = *each;
    if (key.by != group.by || key.open != group.open || key.purpose != group.purpose) break;
    const uint64_t longest = key.size_bits < 64 ? (uint64_t{1} << key.size_bits) - 1 : UINT64_MAX;
    const uint64_t earliest = bytes.begin - std::min(bytes.begin, longest);
    if (key.begin < earliest) {
      each = by_range_.lower_bound({key.by, key.open, key.purpose, key.size_bits, earliest});
    } else if (key.begin >= bytes.end) {
      each = by_range_.lower_bound({key.by, key.open, key.purpose, key.size_bits + 1});
    } else if (indexed_bytes(*mapping, key.by).overlaps(bytes) && accepts(*mapping)) {
      return mapping;
    } else {
      ++each;
    }
  }
  return nullptr;
}

void MappingTable::add(const std::shared_ptr<Mapping>& mapping) {
  mapping->serial = ++last_serial_;
  insert(mapping);
}

void MappingTable::change(const Entry& mapping, const std::function<void(Mapping&)>& apply) {
  erase(mapping);
  apply(const_cast<Mapping&>(*mapping));  // `add` was given it as writable.
  insert(mapping);
}

void MappingTable::insert(const Entry& mapping) {
  all_.insert(mapping);
  by_range_.emplace(range_key(*mapping, By::region), mapping);
  if (!mapping->is_of_svm()) by_range_.emplace(range_key(*mapping, By::object), mapping);
  if (mapping->open) {
    open_by_pointer_.emplace(pointer_key(*mapping), mapping);
  } else {
    ++unmapped_;
    after_unmaps_.reset();
  }
}

void MappingTable::erase(const Entry& mapping) {
  if (all_.erase(mapping) == 0) return;
  by_range_.erase(range_key(*mapping, By::region));
  by_range_.erase(range_key(*mapping, By::object));
  open_by_pointer_.erase(pointer_key(*mapping));
  if (!mapping->open) --unmapped_;
}

void MappingTable::sweep(const Position& command, const Order& order) {
  std::vector<Entry> needless;
  bool follows_all = true;
  Entry previous;
  // The unmapped regions come first in the index.
  for (const auto& [key, mapping] : by_range_) {
    if (key.by != By::region || key.open) break;
    const Tick unmap = mapping->unmap_position.tick;
    follows_all &= unmap == command.tick || order.precedes(unmap, command);
    if (order.is_complete(unmap)) needless.push_back(mapping);
    if (previous && stands_for(*mapping, *previous, order)) needless.push_back(previous);
    previous = mapping;
  }
  for (const Entry& mapping : needless) erase(mapping);
  if (follows_all) after_unmaps_ = command.tick;
  work_since_sweep_ = 0;
}

}  // namespace clvet
