#include "layer/runtime/stack_cache.hpp"

#include <unwind.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>

#include "common/base/hash.hpp"

namespace clvet {
namespace {

constexpr int kBucketBits = 10;
constexpr uint32_t kLayoutsPerBucket = 16;  // A wrapper sets many arguments from one place.
constexpr uint32_t kMissesPerLayout = 16;   // finding the places takes some microseconds

struct ReturnSlot {
  const uintptr_t* place;
  uintptr_t address;
};

/// A layout is never changed or freed once it is in a bucket, so readers need no lock.
struct StackLayout {
  const void* stack_pointer;
  StackId stack;
  std::vector<ReturnSlot> slots;
  const StackLayout* next = nullptr;
};

struct LayoutBucket {
  std::atomic<const StackLayout*> first;
  std::atomic<uint32_t> misses;
};

constinit std::array<LayoutBucket, size_t{1} << kBucketBits> layout_buckets{};

LayoutBucket& bucket_of(const Caller& caller) {
  const auto mixed = reinterpret_cast<uintptr_t>(caller.address) ^ reinterpret_cast<uintptr_t>(caller.stack_pointer)
                                                                       << 8;
  return layout_buckets[hash_word(mixed, kBucketBits)];
}

/// It stops at the first difference, so it reads only within frames that exist.
__attribute__((no_sanitize("address", "thread"))) bool is_on_stack(const StackLayout& layout) {
  for (const ReturnSlot& slot : layout.slots) {
    if (*slot.place != slot.address) return false;
  }
  return true;
}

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

}  // namespace

StackId recognise_stack(const Caller& caller) {
  const StackLayout* layout = bucket_of(caller).first.load(std::memory_order_acquire);
  for (; layout != nullptr; layout = layout->next) {
    if (layout->stack_pointer == caller.stack_pointer && is_on_stack(*layout)) return layout->stack;
  }
  return 0;
}

void offer_stack(const Caller& caller, StackId stack) {
  LayoutBucket& bucket = bucket_of(caller);
  if (stack == 0 || bucket.misses.load(std::memory_order_relaxed) >= kLayoutsPerBucket * kMissesPerLayout) return;
  if (++bucket.misses % kMissesPerLayout != 0) return;

  auto layout = std::make_unique<StackLayout>(StackLayout{caller.stack_pointer, stack});
  layout->slots.reserve(addresses_of(stack).size());
  _Unwind_Backtrace(add_return_slot, layout.get());
  if (layout->slots.size() != addresses_of(stack).size() || !is_on_stack(*layout)) return;
  layout->next = bucket.first.load();
  while (!bucket.first.compare_exchange_weak(layout->next, layout.get())) {
  }
  static_cast<void>(layout.release());
}

}  // namespace clvet
