#pragma once

#include <atomic>

#include "layer/model/state.hpp"

namespace clvet::track {

[[gnu::noinline]] inline void copy_bindings(Kernel& kernel) {
  kernel.bindings = std::make_shared<KernelBindings>(*kernel.bindings);
}

/// Returns the kernel's bindings, copied first if the snapshot of a launch still shares them.
inline KernelBindings& edit_bindings(State& state, Kernel& kernel) {
  if (kernel.bindings.use_count() > 1) copy_bindings(kernel);
  // Another thread may have dropped its snapshot without the lock, and its reads must precede these writes.
  std::atomic_thread_fence(std::memory_order_acquire);
  return state.edit(*kernel.bindings);
}

inline void store_object(KernelArgument& argument, const Object* object) {
  if (argument.object.get() != object) argument.object = object != nullptr ? share(*object) : nullptr;
}

}  // namespace clvet::track
