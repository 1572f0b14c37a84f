// The calling thread's stack, and the frames of the application's functions on it.
#pragma once

#include <cstdint>
#include <optional>

#include "common/base/byte_range.hpp"

namespace clvet::host {

/// The part of the thread's stack that is in use or may lately have been. Empty while a coroutine runs on its own.
ByteRange own_stack();

/// A running function, known by the slot that holds its return address. Once it returns, the next call reuses that.
struct FrameMark {
  /// Only the frame's own thread can tell; for others it is false.
  bool has_returned() const;

  uintptr_t slot = 0;  // where its variables end
  uintptr_t return_address = 0;
  uint32_t thread = 0;
};

struct StackPlace {
  bool dangling = false;  // below the frame that called OpenCL
  std::optional<FrameMark> frame;
};

/// For an address in own_stack(), during an OpenCL call and with the state locked.
StackPlace find_stack_place(uintptr_t address);

}  // namespace clvet::host
