// Forbidden accesses on their way from a signal handler to the layer's next call. Only take_trips allocates.
#pragma once

#include <vector>

#include "layer/host/guard/stray.hpp"

namespace clvet::guard {

/// Rises with the age of a watch; never 0.
using WatchId = uint64_t;

enum class Ban : uint8_t {
  writes,
  all,
  reads,  // until the host has written there
};

bool forbids(Ban ban, Touch touch);

struct Trip {
  WatchId watch = 0;
  uintptr_t address = 0;
  Touch touch = Touch::unknown;
  crash::RawStack stack;
  RegionId region = 0;
};

/// Guards all that the signal handler shares. Its holders make system calls, and take no other lock.
class HandlerLock {
 public:
  HandlerLock();
  ~HandlerLock();
  HandlerLock(const HandlerLock&) = delete;
  HandlerLock& operator=(const HandlerLock&) = delete;

  /// A signal handler must ask before it takes the lock.
  static bool is_held_by_this_thread();

  /// In the child of a fork, where its holder may not exist.
  static void abandon();
};

/// Whether the running code is clvet's or a driver's, whose accesses are never the application's mistake.
bool is_exempt();

/// With the lock held. The caller fills in the stack; null when there is no room.
Trip* add_trip(WatchId watch, uintptr_t address, Touch touch);

bool has_trips();
std::vector<Trip> take_trips();

}  // namespace clvet::guard
