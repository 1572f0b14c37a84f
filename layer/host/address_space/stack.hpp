// These functions find the calling thread's stack, and the frames of the application's functions on it.
#pragma once

#include <cstdint>
#include <optional>

#include "common/base/byte_range.hpp"

namespace clvet::host {

/// Gives the part of the stack that is in use or may lately have been. It is empty while a coroutine runs on its own.
ByteRange own_stack();

/// This knows a running function by the slot of its return address, which the next call reuses once it has returned.
struct FrameMark {
  /// Only the frame's own thread can tell; for others it is false.
  bool has_returned() const;

  uintptr_t slot = 0;  // The function's variables end here.
  uintptr_t return_address = 0;
  uint32_t thread = 0;
};

struct StackPlace {
  bool dangling = false;  // The address lies below the frame that called OpenCL.
  std::optional<FrameMark> frame;
};

/// The address must lie in own_stack(). Call it during an OpenCL call, with the state locked to guard its cache.
StackPlace find_stack_place(uintptr_t address);

}  // namespace clvet::host
