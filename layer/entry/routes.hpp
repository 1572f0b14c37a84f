// A route is a way into the layer. Each has its own table to which it forwards calls.
#pragma once

#include <atomic>
#include "generated/dispatch.hpp"

namespace clvet {

constinit inline std::atomic<const Dispatch*> exports_loader{nullptr};

[[gnu::cold, gnu::noinline]] const Dispatch& find_loader_behind_exports(const void* caller);

/// Returns the loader behind the exported functions. The first call finds it, from the return address `caller`.
inline const Dispatch& loader_behind_exports(const void* caller) {
  const Dispatch* known = exports_loader.load(std::memory_order_acquire);
  return known != nullptr ? *known : find_loader_behind_exports(caller);
}

/// Returns a table of entry points that check each call and pass it on to `next`, or null when every route is taken.
const Dispatch* open_route(const Dispatch& next);

}  // namespace clvet
