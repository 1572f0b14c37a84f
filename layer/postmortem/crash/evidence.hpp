// This gathers what the `crash` check needs to explain a death.
#pragma once

#include <array>
#include <span>

#include "layer/model/events/postmortem.hpp"
#include "layer/runtime/call_stack.hpp"
#include "layer/runtime/spin_lock.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet::crash {

struct alignas(kCacheLine) LatestCall {
  CallStack call_stack;
};

/// Each thread writes its latest enqueue or wait here.
constinit inline std::array<LatestCall, 256> latest_calls;

inline void remember_call(CallStack call_stack) {
  if (this_thread.number < latest_calls.size()) latest_calls[this_thread.number].call_stack = call_stack;
}

/// Writes the finding. Only the reporting copy may call it, since it is not async-signal-safe.
void describe_crash(const FatalSignal& fatal, std::span<const uintptr_t> stack);

/// Keeps, while the process lives, what describe_crash will need.
void collect_evidence();

}  // namespace clvet::crash
