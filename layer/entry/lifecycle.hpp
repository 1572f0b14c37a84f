// Starts and ends the layer within a process.
#pragma once

#include <atomic>

#include "generated/dispatch.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet {

/// Runs when the library is loaded. It does little, because most processes that get it never call OpenCL.
void on_library_load();

/// Runs when the library's destructors run.
void on_library_unload();

void start_process(const Dispatch& next);

/// Runs at each call. The first call in a process, or in the child of a fork, opens the log.
inline void ensure_started(const Dispatch& next) {
  if (!process_started.load(std::memory_order_acquire)) start_process(next);
}

}  // namespace clvet
