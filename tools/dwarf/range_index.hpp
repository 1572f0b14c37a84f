#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace clvet {

/// Finds the items whose ranges of addresses hold an address. libdw's own searches go through all items each time.
template <class Item>
class RangeIndex {
 public:
  struct Entry {
    uint64_t begin = 0;
    uint64_t end = 0;
    Item item;
    uint64_t furthest_end = 0;  // of this entry and those before it
  };

  explicit RangeIndex(std::vector<Entry> entries) : entries_(std::move(entries)) {
    std::ranges::stable_sort(entries_, {}, &Entry::begin);
    uint64_t furthest_end = 0;
    for (Entry& entry : entries_) entry.furthest_end = furthest_end = std::max(furthest_end, entry.end);
  }

  /// The items are in the order of their beginnings.
  std::vector<Item> items_at(uint64_t address) const {
    std::vector<Item> items;
    auto entry = std::ranges::upper_bound(entries_, address, {}, &Entry::begin);
    while (entry != entries_.begin() && (--entry)->furthest_end > address) {
      if (entry->end > address) items.insert(items.begin(), entry->item);
    }
    return items;
  }

 private:
  std::vector<Entry> entries_;
};

}  // namespace clvet
