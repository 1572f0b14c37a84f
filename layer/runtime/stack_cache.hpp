// Recognises a stack that was seen before, at a tenth of the cost of unwinding it.
//
// A stack is remembered as the places of its return addresses. If a call starts at the same stack pointer and finds
// the same addresses in those places, it has the same callers.
#pragma once

#include <array>
#include <atomic>
#include <vector>
#include "common/base/hash.hpp"
#include "layer/runtime/call_stack.hpp"

namespace clvet {

struct ReturnSlot {
  const uintptr_t* place;
  uintptr_t address;
};

/// A layout is never changed or freed once it is in a bucket, so readers need no lock.
struct StackLayout {
  /// It stops at the first difference, so it reads only within frames that exist.
  __attribute__((no_sanitize("address", "thread"))) bool is_on_stack() const {
    for (const ReturnSlot& slot : slots) {
      if (*slot.place != slot.address) return false;
    }
    return true;
  }

  const void* stack_pointer;
  StackId stack;
  std::vector<ReturnSlot> slots;
  const StackLayout* next = nullptr;
};

struct LayoutBucket {
  std::atomic<const StackLayout*> first;
  std::atomic<uint16_t> layouts_tried;
  std::atomic<uint16_t> misses;
  std::atomic<StackId> last_missed;
};

inline constexpr int kLayoutBucketBits = 10;
constinit inline std::array<LayoutBucket, size_t{1} << kLayoutBucketBits> layout_buckets{};

inline LayoutBucket& layout_bucket_of(const Caller& caller) {
  const auto address = reinterpret_cast<uintptr_t>(caller.address);
  const auto stack_pointer = reinterpret_cast<uintptr_t>(caller.stack_pointer);
  return layout_buckets[hash_word(address ^ (stack_pointer << 8), kLayoutBucketBits)];
}

/// Returns 0 when the calling thread's stack is none of those remembered.
inline StackId recognise_stack(const Caller& caller) {
  const StackLayout* layout = layout_bucket_of(caller).first.load(std::memory_order_acquire);
  for (; layout != nullptr; layout = layout->next) {
    if (layout->stack_pointer == caller.stack_pointer && layout->is_on_stack()) return layout->stack;
  }
  return 0;
}

/// Returns the calling thread's whole stack.
inline StackId stack_from(const Caller& caller) {
  const StackId known = recognise_stack(caller);
  const StackId native = known != 0 ? known : unwind_from(caller);
  return has_frame_provider() ? with_provided_frames(native) : native;
}

/// Returns the whole stack, which gets past a wrapper's frames, unless an interpreter's frames would make that slow.
inline CallStack native_stack_from(CallId call, const Caller& caller) {
  if (has_frame_provider() && caller.is_application) return stack_of_caller(call, caller);
  return {stack_from(caller), current_region(), call};
}

/// Tells of a stack that had to be unwound. Those that come often are remembered.
void offer_stack(const Caller& caller, StackId stack);

}  // namespace clvet
