#include "layer/host/guard/trapped_accesses.hpp"

#include <sched.h>

#include <array>
#include <atomic>

#include "layer/runtime/signal_stack.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet::guard {
namespace {

constinit std::atomic<bool> handler_lock_taken{false};
constinit thread_local volatile bool holds_handler_lock __attribute__((tls_model("initial-exec"))) = false;

constinit std::array<TrappedAccess, 64> trapped_queue{};
constinit std::atomic<size_t> trapped_count{0};

}  // namespace

bool forbids(Forbidden forbidden, CpuAccess access) {
  if (access != CpuAccess::read && access != CpuAccess::write) return false;
  return forbidden == Forbidden::all || (forbidden == Forbidden::writes) == (access == CpuAccess::write);
}

HandlerLock::HandlerLock() {
  holds_handler_lock = true;
  while (handler_lock_taken.exchange(true)) sched_yield();
}

HandlerLock::~HandlerLock() {
  handler_lock_taken = false;
  holds_handler_lock = false;
}

bool HandlerLock::is_held_by_this_thread() { return holds_handler_lock; }
void HandlerLock::abandon() { handler_lock_taken = false; }

bool is_exempt() { return this_thread.inside || (signals::is_driver_thread && !this_thread.in_event_callback); }

TrappedAccess* add_trapped_access(RangeId range, uintptr_t address, CpuAccess access) {
  if (trapped_count == trapped_queue.size()) return nullptr;
  TrappedAccess& trapped = trapped_queue[trapped_count++];
  trapped.range = range;
  trapped.address = address;
  trapped.access = access;
  trapped.stack.depth = 0;
  trapped.region = current_region();
  return &trapped;
}

bool has_trapped_accesses() { return trapped_count != 0; }

std::vector<TrappedAccess> take_trapped_accesses() {
  std::vector<TrappedAccess> accesses;
  if (!has_trapped_accesses()) return accesses;
  accesses.reserve(trapped_queue.size());
  const HandlerLock lock;
  accesses.assign(trapped_queue.begin(), trapped_queue.begin() + trapped_count.exchange(0));
  return accesses;
}

}  // namespace clvet::guard
