// What a signal handler can learn about the code that it interrupted.
#pragma once

#include <ucontext.h>

#include <array>
#include <cstdint>
#include <span>

#include "layer/runtime/call_stack.hpp"

namespace clvet::crash {

enum class Touch : uint8_t { unknown, read, write, execute };

/// For the context of a page fault.
Touch touch_of(const ucontext_t& context);

/// Both are 0 on a processor whose contexts clvet cannot read.
uintptr_t instruction_of(const ucontext_t& context);
uintptr_t stack_pointer_of(const ucontext_t& context);

/// Lets an unwinder get past a call through a wild pointer, by making the context return from it.
void undo_wild_call(ucontext_t& context);

/// Return addresses, innermost first. An interrupted instruction is given as if it were a call: one byte further on.
struct RawStack {
  /// Unwinds from the innermost signal frame. It neither allocates nor needs much stack.
  void capture();
  std::span<const uintptr_t> frames() const { return std::span(addresses).first(depth); }

  std::array<uintptr_t, kMaxStackDepth> addresses{};
  size_t depth = 0;
};

}  // namespace clvet::crash
