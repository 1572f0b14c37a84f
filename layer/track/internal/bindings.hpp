#pragma once

#include <atomic>

#include "layer/model/state.hpp"

namespace clvet::track {

/// Returns the kernel's bindings, copied first if the snapshot of a launch still shares them.
inline KernelBindings& edit_bindings(State& state, Kernel& kernel) {
  if (kernel.bindings.use_count() > 1) kernel.bindings = std::make_shared<KernelBindings>(*kernel.bindings);
  // Another thread may have dropped its snapshot without the lock, and its reads must precede these writes.
  std::atomic_thread_fence(std::memory_order_acquire);
  return state.edit(*kernel.bindings);
}

}  // namespace clvet::track
