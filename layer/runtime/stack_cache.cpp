#include "layer/runtime/stack_cache.hpp"

#include <unwind.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>

#include "common/base/hash.hpp"
#include "layer/runtime/resolved_addresses.hpp"

namespace clvet {
namespace {

constexpr uint32_t kLayoutsPerBucket = 16;  // A wrapper sets many arguments from one place.
constexpr uint32_t kLayoutsForShortLoops = 6;
constexpr uint32_t kMissesPerLayout = 16;  // finding the places takes some microseconds

/// Records where the call instruction pushes its return address. On other processors the layout fails is_on_stack.
_Unwind_Reason_Code add_return_slot(_Unwind_Context* frame, void* argument) {
  auto& layout = *static_cast<StackLayout*>(argument);
  const std::span<const uintptr_t> wanted = addresses_of(layout.stack);
  const auto* stack_pointer = reinterpret_cast<const uintptr_t*>(_Unwind_GetCFA(frame));
  if (layout.slots.empty() && stack_pointer != layout.stack_pointer) return _URC_NO_REASON;
  if (layout.slots.size() == wanted.size()) return _URC_END_OF_STACK;
  layout.slots.push_back({stack_pointer - 1, wanted[layout.slots.size()]});
  return _URC_NO_REASON;
}

/// A thread's outermost two frames follow from the frame of libc that they call, so they need no comparing.
void drop_start_up_slots(std::vector<ReturnSlot>& slots) {
  const size_t fewest = std::max<size_t>(slots.size(), 3) - 2;
  while (slots.size() > fewest && resolved_addresses.libc.contains(slots[slots.size() - 2].address)) slots.pop_back();
}

}  // namespace

void offer_stack(const Caller& caller, StackId stack) {
  LayoutBucket& bucket = layout_bucket_of(caller);
  if (stack == 0 || bucket.layouts_tried.load(std::memory_order_relaxed) >= kLayoutsPerBucket) return;
  // A short loop gets its layout at once. Most of the room is kept for the stacks that prove to come often.
  const bool is_loop = bucket.last_missed.exchange(stack) == stack && bucket.layouts_tried < kLayoutsForShortLoops;
  if (++bucket.misses % kMissesPerLayout != 0 && !is_loop) return;
  ++bucket.layouts_tried;
  auto layout = std::make_unique<StackLayout>(StackLayout{caller.stack_pointer, stack});
  layout->slots.reserve(addresses_of(stack).size());
  _Unwind_Backtrace(add_return_slot, layout.get());
  if (layout->slots.size() != addresses_of(stack).size() || !layout->is_on_stack()) return;
  drop_start_up_slots(layout->slots);
  layout->next = bucket.first.load();
  while (!bucket.first.compare_exchange_weak(layout->next, layout.get())) {
  }
  static_cast<void>(layout.release());
}

}  // namespace clvet
