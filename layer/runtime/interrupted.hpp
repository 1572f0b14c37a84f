// These functions tell a signal handler about the code that it interrupted.
#pragma once

#include <ucontext.h>

#include <array>
#include <cstdint>
#include <span>

#include "layer/runtime/call_stack.hpp"

namespace clvet {

enum class CpuAccess : uint8_t { unknown, read, write, execute };

/// Only the context of a page fault tells the kind of access.
CpuAccess cpu_access_of(const ucontext_t& context);

/// Both are 0 on a processor whose contexts clvet cannot read.
uintptr_t instruction_of(const ucontext_t& context);
uintptr_t stack_pointer_of(const ucontext_t& context);

/// Lets an unwinder get past a call through a wild pointer, by making the context return from it.
void undo_wild_call(ucontext_t& context);

/// This holds return addresses, innermost first. An interrupted instruction is listed one byte further on, like a call.
struct RawStack {
  /// Unwinds from the innermost signal frame. It neither allocates nor needs much stack.
  void capture();
  std::span<const uintptr_t> frames() const { return std::span(addresses).first(depth); }

  std::array<uintptr_t, kMaxStackDepth> addresses{};
  size_t depth = 0;
};

}  // namespace clvet
