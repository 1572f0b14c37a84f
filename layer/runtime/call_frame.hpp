// Describes one call of the application, while it is in progress.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include "common/api/calls.hpp"
#include "generated/dispatch.hpp"
#include "layer/runtime/call_stack.hpp"
#include "layer/runtime/stack_cache.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet {

template <class T>
uint64_t to_word(T value) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<uintptr_t>(value);
  } else {
    return static_cast<uint64_t>(value);
  }
}

/// Each entry point has a struct, such as call::Flush, with the header's own argument names.
namespace call {
#include "generated/call_structs.inc"

/// Stands for a function from the extension look-up whose signature is not known. Such functions take only integers and
/// pointers, and on the 64-bit calling conventions of Linux it is harmless to pass on more words than the caller gave.
struct UnknownExtension {
  using Word = uintptr_t;
  using Result = Word;
  static constexpr CallId kId = CallId::extension;

  std::array<Word, 18> arguments;
  Word (*function)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                   Word);
  const char* name;

  Result forward(const Dispatch&) const { return std::apply(function, arguments); }
  std::array<uint64_t, 0> words() const { return {}; }
};
}  // namespace call

namespace recorder {
struct CallEntry;

/// Names a call's entry in the flight recorder.
struct Ticket {
  uint64_t sequence = 0;
  CallEntry* entry = nullptr;
};
}  // namespace recorder

class CallFrame {
 public:
  /// The words and the caller must outlive the frame.
  CallFrame(CallId id, std::span<const uint64_t> words, const Dispatch& next, const Caller& caller)
      : id(id),
        words(words),
        was_inside_(std::exchange(this_thread.inside, true)),
        outer_next_(std::exchange(this_thread.next, &next)),
        outer_(std::exchange(this_thread.frame, this)),
        caller_(caller) {}
  ~CallFrame() {
    this_thread.inside = was_inside_;
    this_thread.next = outer_next_;
    this_thread.frame = outer_;
  }
  CallFrame(const CallFrame&) = delete;
  CallFrame& operator=(const CallFrame&) = delete;

  /// Returns the whole stack, captured on first use. Only the calling thread may ask.
  CallStack call_stack() const {
    if (stack_ == kNotCaptured) {
      region_ = current_region();
      stack_ = stack_from(caller_);
    }
    return {stack_, region_, id};
  }

  /// Returns the caller's frame alone where that is cheaper. It suits calls that are frequent and rarely of interest.
  CallStack caller_stack() const {
    return stack_ != kNotCaptured || !caller_.is_application ? call_stack() : stack_of_caller(id, caller_);
  }

  /// This is native_stack_from(), for a frame.
  CallStack native_stack() const { return has_frame_provider() ? caller_stack() : call_stack(); }

  const CallId id;
  const std::span<const uint64_t> words;  // the arguments, as info_of(id) lists them
  const char* extension_name = nullptr;   // when `id` is CallId::extension

  cl_int status = CL_SUCCESS;  // once the call has returned, like the next
  uint64_t result = 0;
  bool refused = false;
  bool explained = false;        // a check has reported this call as wrong
  bool passed_checks = false;    // No check had anything to say before the driver got it.
  bool event_is_clvets = false;  // The application asked for no event, and the watchdog did.
  recorder::Ticket ticket;

 private:
  static constexpr StackId kNotCaptured = UINT32_MAX;

  bool was_inside_;
  const Dispatch* outer_next_;
  CallFrame* outer_;  // the call that this one interrupted by way of a callback
  const Caller& caller_;
  mutable StackId stack_ = kNotCaptured;
  mutable RegionId region_ = 0;
};

}  // namespace clvet
