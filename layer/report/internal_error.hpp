#pragma once

#include <atomic>
#include <exception>

#include "layer/runtime/thread.hpp"

namespace clvet {

/// Says that clvet failed at its own work, most likely for want of memory, and stops all checking: a state that has
/// missed an update would raise false errors.
void give_up(const std::exception& error) noexcept;
constinit inline std::atomic<bool> given_up{false};

inline bool has_given_up() noexcept { return given_up.load(std::memory_order_relaxed); }

/// Runs clvet's own work so that no exception reaches the application or the driver.
template <class Work>
void catch_exceptions(Work&& work) {
  const Inside inside;
  const uint32_t escaped = this_thread.escaped_exceptions;
  try {
    work();
  } catch (const std::exception& error) {
    // A driver may run a callback within any call, and what that throws belongs to the application.
    if (this_thread.escaped_exceptions != escaped) throw;
    give_up(error);
  }
}

}  // namespace clvet
