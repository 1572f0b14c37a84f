// A route is a way into the layer. Each has its own table to which it forwards calls.
#pragma once

#include "generated/dispatch.hpp"

namespace clvet {

/// Returns the loader behind the exported functions. The first call finds it, from the return address `caller`.
const Dispatch& loader_behind_exports(const void* caller);

/// Returns a table of entry points that check each call and pass it on to `next`, or null when every route is taken.
const Dispatch* open_route(const Dispatch& next);

}  // namespace clvet
