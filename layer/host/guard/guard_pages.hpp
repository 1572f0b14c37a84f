// Guard pages are protected so that a forbidden access faults. Guards may overlap, and their pages are otherwise
// writable. Nothing here allocates, because the signal handler calls it.
#pragma once

#include <atomic>
#include <csignal>

#include "layer/host/guard/trapped_accesses.hpp"

namespace clvet::guard {

/// Returns false when the pages cannot be protected, or the table is full.
bool add_guard_pages(RangeId range, ByteRange pages, Forbidden forbidden);

/// Gives the number of bytes that were still protected.
uint64_t remove_guard_pages(RangeId range);
void remove_all_guard_pages();

/// Tells whether the pages are writable apart from guards, so that removing a guard restores them.
bool can_guard_pages(ByteRange pages);

/// Tells whether a guard is the reason that this byte cannot be read.
bool is_read_protected(uintptr_t address);

/// The signal handler calls this. It returns true when the access can be tried again.
bool handle_page_fault(const siginfo_t& info, const ucontext_t& context);

constinit inline std::atomic<size_t> guard_count{0};

/// Call this before memory goes to a system call, which would fail on a guard page instead of faulting.
void unprotect_bytes(ByteRange bytes, CpuAccess access);

inline void unprotect_for_syscall(const void* pointer, size_t size, CpuAccess access) {
  if (guard_count.load(std::memory_order_relaxed) != 0) {
    unprotect_bytes(ByteRange::sized(reinterpret_cast<uintptr_t>(pointer), size), access);
  }
}

}  // namespace clvet::guard
