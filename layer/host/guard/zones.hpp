// Pages that are protected so that a forbidden access faults. Zones may overlap; their pages are writable otherwise.
// Nothing here allocates.
#pragma once

#include <atomic>
#include <csignal>

#include "layer/host/guard/trips.hpp"

namespace clvet::guard {

/// False when the pages cannot be protected, or there are too many zones.
bool add_zone(WatchId watch, ByteRange pages, Ban ban);

/// Gives the number of bytes that were still protected.
uint64_t remove_zones(WatchId watch);
void remove_all_zones();

/// Whether the pages are writable apart from zones, so that removing one restores them.
bool can_hold_zone(ByteRange pages);

/// Whether a zone is why this byte cannot be read.
bool is_hidden_by_zone(uintptr_t address);

/// For the signal handler. True when the access can be tried again.
bool handle_page_fault(const siginfo_t& info, const ucontext_t& context);

constinit inline std::atomic<size_t> zone_count{0};

/// Before memory goes to a system call, which would fail on a protected page instead of faulting.
void admit_to_zones(ByteRange bytes, Touch touch);

inline void admit(const void* pointer, size_t size, Touch touch) {
  if (zone_count.load(std::memory_order_relaxed) != 0) {
    admit_to_zones(ByteRange::sized(reinterpret_cast<uintptr_t>(pointer), size), touch);
  }
}

}  // namespace clvet::guard
