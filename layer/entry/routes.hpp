// The ways into the layer. Each has a table of its own that its calls go on to.
#pragma once

#include "generated/dispatch.hpp"

namespace clvet {

/// The loader behind the exported functions, found at the first call. `caller` is that call's return address.
const Dispatch& loader_behind_exports(const void* caller);

/// A table of entry points that check each call and pass it on to `next`. Null when every route is taken.
const Dispatch* open_route(const Dispatch& next);

}  // namespace clvet
