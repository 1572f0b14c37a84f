#include "common/base/range_set.hpp"

namespace clvet {

void RangeSet::add(ByteRange range) {
  if (range.empty()) return;
  auto next = ends_.upper_bound(range.begin);
  if (next != ends_.begin() && std::prev(next)->second >= range.begin) --next;
  while (next != ends_.end() && next->first <= range.end) {
    range = range.hull({next->first, next->second});
    next = ends_.erase(next);
  }
  ends_.emplace_hint(next, range.begin, range.end);
}

void RangeSet::remove(ByteRange range) {
  if (range.empty()) return;
  auto next = ends_.upper_bound(range.begin);
  if (next != ends_.begin() && std::prev(next)->second > range.begin) --next;
  while (next != ends_.end() && next->first < range.end) {
    const ByteRange held{next->first, next->second};
    next = ends_.erase(next);
    if (held.begin < range.begin) ends_.emplace_hint(next, held.begin, range.begin);
    if (range.end < held.end) ends_.emplace_hint(next, range.end, held.end);
  }
}

std::optional<ByteRange> RangeSet::first_within(ByteRange range) const {
  auto next = ends_.upper_bound(range.begin);
  if (next != ends_.begin() && std::prev(next)->second > range.begin) --next;
  if (next == ends_.end()) return std::nullopt;
  const ByteRange shared = range.intersect({next->first, next->second});
  if (shared.empty()) return std::nullopt;
  return shared;
}

}  // namespace clvet
