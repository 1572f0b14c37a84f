#include "layer/host/address_space/memory_uses.hpp"

#include <algorithm>

namespace clvet::host {
namespace {

constexpr size_t kEarlierUsesSearched = 16;
constexpr size_t kMaxStackUses = 32;

/// Tells whether whatever waits for `later` has also waited for `earlier`.
bool replaces(const HostMemoryUse& later, const HostMemoryUse& earlier, const State& state) {
  return !later.memory && !earlier.memory && later.bytes == earlier.bytes && later.writes == earlier.writes &&
         state.order.precedes(earlier.position.tick, later.position);
}

}  // namespace

std::vector<const HostMemoryUse*> MemoryUses::open_over(ByteRange bytes, const State& state, size_t most) const {
  auto each = by_start_.lower_bound(bytes.begin);
  for (size_t steps = 0; steps < kEarlierUsesSearched && each != by_start_.begin(); ++steps) --each;
  std::vector<const HostMemoryUse*> uses;
  for (; each != by_start_.end() && each->first < bytes.end && uses.size() < most; ++each) {
    if (each->second.bytes.overlaps(bytes) && each->second.is_open(state)) uses.push_back(&each->second);
  }
  return uses;
}

void MemoryUses::add(HostMemoryUse use, const State& state) {
  auto old = by_start_.lower_bound(use.bytes.begin);
  for (size_t tries = 0; tries < kEarlierUsesSearched && old != by_start_.end(); ++tries, ++old) {
    if (old->first != use.bytes.begin) break;
    if (old->second.is_open(state) && !replaces(use, old->second, state)) continue;
    old->second = std::move(use);
    return;
  }
  by_start_.emplace(use.bytes.begin, std::move(use));
  if (by_start_.size() < sweep_at_) return;
  std::erase_if(by_start_, [&](const auto& entry) { return !entry.second.is_open(state); });
  sweep_at_ = std::max(kMinSweepSize, 2 * by_start_.size());
}

void MemoryUses::add(const StackMemoryUse& use, const Position& position, const State& state) {
  state.has_used_stack_memory = true;
  std::erase_if(on_stacks_, [&](const StackMemoryUse& old) {
    return state.order.is_complete(old.tick) ||
           (old.frame.slot == use.frame.slot && state.order.precedes(old.tick, position));
  });
  if (on_stacks_.size() == kMaxStackUses) on_stacks_.erase(on_stacks_.begin());
  on_stacks_.push_back(use);
}

}  // namespace clvet::host
