// Checks and observers hear of events through these lists. There is one for each type of entry.
#pragma once

#include <cstddef>
#include <span>

namespace clvet {

template <class Entry>
constinit inline std::span<const Entry> listeners;

/// Call it only while the layer starts, because the lists are read without a lock.
template <class Entry>
void add_listener(Entry entry) {
  const std::span<const Entry> old = listeners<Entry>;
  auto* grown = new Entry[old.size() + 1];
  for (size_t index = 0; index < old.size(); ++index) grown[index] = old[index];
  grown[old.size()] = entry;
  listeners<Entry> = {grown, old.size() + 1};
  delete[] old.data();
}

}  // namespace clvet
