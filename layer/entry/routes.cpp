#include "layer/entry/routes.hpp"

#include <array>
#include <cstring>
#include <mutex>
#include <utility>

#include "common/base/forever.hpp"
#include "layer/entry/wrapper.hpp"

#define CLVET_UNPACK(...) __VA_ARGS__

// These are unversioned, so that they interpose the loader's functions whatever version the application asks for.
#define CLVET_CALL(name, result, parameters, arguments)                                                              \
  extern "C" __attribute__((visibility("default"))) result cl##name parameters {                                     \
    const auto caller = CLVET_CALLER(true);                                                                          \
    return clvet::intercept(clvet::call::name{CLVET_UNPACK arguments}, clvet::loader_behind_exports(caller.address), \
                            caller);                                                                                 \
  }
#include "generated/call_list.inc"
#undef CLVET_CALL

namespace clvet {
namespace {

// A process can hold the shim, the system's loader, and copies of a loader that packages bundle.
constexpr size_t kRouteCount = 6;

constinit std::array<Dispatch, kRouteCount> next_tables{};
constinit size_t routes_open = 0;

// Most calls that come this way have been checked already. Passing them on before a Call is made takes only a jump.
template <size_t Route>
constexpr Dispatch routed_entry_points() {
  Dispatch table{};
#define CLVET_CALL(name, result, parameters, arguments)                                            \
  table.cl##name = [] parameters -> result {                                                       \
    if (this_thread.inside) return next_tables[Route].cl##name arguments;                          \
    return intercept(call::name{CLVET_UNPACK arguments}, next_tables[Route], CLVET_CALLER(false)); \
  };
#include "generated/call_list.inc"
#undef CLVET_CALL
  return table;
}

template <size_t... Routes>
constexpr std::array<Dispatch, kRouteCount> all_entry_points(std::index_sequence<Routes...> /*routes*/) {
  return {routed_entry_points<Routes>()...};
}

constexpr auto kEntryPoints = all_entry_points(std::make_index_sequence<kRouteCount>());

}  // namespace

const Dispatch* open_route(const Dispatch& next) {
  static Forever<ForkSafeMutex> mutex(LockRank::leaf);
  const std::lock_guard lock(*mutex);
  for (size_t route = 0; route < routes_open; ++route) {
    if (std::memcmp(&next_tables[route], &next, sizeof next) == 0) return &kEntryPoints[route];
  }
  if (routes_open == kRouteCount) return nullptr;
  next_tables[routes_open] = next;
  return &kEntryPoints[routes_open++];
}

}  // namespace clvet
