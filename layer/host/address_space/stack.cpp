#include "layer/host/address_space/stack.hpp"

#include <pthread.h>
#include <unwind.h>

#include <array>

#include "common/formats/symbol_protocol.hpp"
#include "layer/runtime/call_frame.hpp"
#include "layer/runtime/modules.hpp"

namespace clvet::host {
namespace {

// Under an unlimited stack, the reported bounds can take in what is later mapped below it.
constexpr uint64_t kDeepestReturnedFrame = 8 << 20;

constinit thread_local ByteRange stack_bounds __attribute__((tls_model("initial-exec")));

ByteRange ask_stack_bounds() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {1, 1};
  void* lowest = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return ByteRange::sized(to_word(lowest), size);
}

struct FrameSearch {
  uintptr_t address;
  bool passed_application = false;
  StackPlace place;
};

_Unwind_Reason_Code visit_frame(_Unwind_Context* context, void* data) {
  FrameSearch& search = *static_cast<FrameSearch*>(data);
  const uintptr_t code = _Unwind_GetIP(context);
  const uintptr_t stack_pointer = _Unwind_GetCFA(context);  // The frame had this value when it made its call.
  if (stack_pointer <= search.address) {
    if (!search.passed_application) {
      const auto module = find_module(code - 1);
      search.passed_application = !module || !is_opencl_plumbing(module->name);
    }
    return _URC_NO_REASON;
  }
  search.place.dangling = !search.passed_application;
  // Not every architecture keeps the return address there.
  const FrameMark frame{stack_pointer - sizeof code, code, thread_number()};
  if (search.passed_application && code != 0 && stack_bounds.contains(stack_pointer) && !frame.has_returned() &&
      search.address < frame.slot) {
    search.place.frame = frame;
  }
  return _URC_END_OF_STACK;
}

/// Unwinding with frame addresses takes microseconds, and loops repeat themselves.
struct KnownPlace {
  uintptr_t address;
  const CallFrame* call;
  StackId stack;
  uint32_t thread;
  StackPlace place;
};
constinit std::array<KnownPlace, 251> known_places{};

}  // namespace

ByteRange own_stack() {
  if (stack_bounds.end == 0) stack_bounds = ask_stack_bounds();
  const uintptr_t here = to_word(__builtin_frame_address(0));
  if (!stack_bounds.contains(here)) return {};
  return {here - std::min(here - stack_bounds.begin, kDeepestReturnedFrame), stack_bounds.end};
}

__attribute__((no_sanitize("address"))) bool FrameMark::has_returned() const {
  return thread == this_thread.number && *reinterpret_cast<const volatile uintptr_t*>(slot) != return_address;
}

StackPlace find_stack_place(uintptr_t address) {
  const CallFrame* call = this_thread.frame;
  const StackId stack = call->call_stack().id;
  KnownPlace& known = known_places[(address + stack) % known_places.size()];
  const bool is_same =
      known.address == address && known.call == call && known.stack == stack && known.thread == this_thread.number;
  if (!is_same || (known.place.frame && known.place.frame->has_returned())) {
    FrameSearch search{address};
    _Unwind_Backtrace(visit_frame, &search);
    known = {address, call, stack, this_thread.number, search.place};
  }
  return known.place;
}

}  // namespace clvet::host
