// A signal handler cannot report, so it queues forbidden accesses here for the layer's next call. Only
// take_trapped_accesses allocates.
#pragma once

#include <vector>

#include "layer/model/events/host_memory.hpp"

namespace clvet::guard {

using Reason = Restriction::Reason;

/// Newer watched ranges have larger ids, and none has 0.
using RangeId = uint64_t;

enum class Forbidden : uint8_t {
  writes,
  all,
  reads,  // Reading is allowed once the host has written there.
};

bool forbids(Forbidden forbidden, CpuAccess access);

struct TrappedAccess {
  RangeId range = 0;
  uintptr_t address = 0;
  CpuAccess access = CpuAccess::unknown;
  RawStack stack;
  RegionId region = 0;
};

/// This guards all that the signal handler shares. It is a spin lock and no ForkSafeMutex, because a signal handler
/// takes it. Its holders take no other lock.
class HandlerLock {
 public:
  HandlerLock();
  ~HandlerLock();
  HandlerLock(const HandlerLock&) = delete;
  HandlerLock& operator=(const HandlerLock&) = delete;

  /// A signal handler must ask before it takes the lock.
  static bool is_held_by_this_thread();

  /// Frees the lock in the child of a fork, where its holder may not exist.
  static void abandon();
};

/// Tells whether the running code is clvet's or a driver's, whose accesses are never the application's mistake.
bool is_exempt();

/// The caller holds the handler lock, and fills in the stack. Returns null when the queue is full.
TrappedAccess* add_trapped_access(RangeId range, uintptr_t address, CpuAccess access);

bool has_trapped_accesses();
std::vector<TrappedAccess> take_trapped_accesses();

}  // namespace clvet::guard
