#include "layer/host/guard/process.hpp"

#include "layer/host/guard/guard_pages.hpp"
#include "layer/host/guard/range_table.hpp"
#include "layer/host/guard/watchpoints.hpp"
#include "layer/host/heap.hpp"
#include "layer/model/check_hooks.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/runtime/signal_chain.hpp"

namespace clvet::guard {

bool watches_accesses() {
  return is_enabled(CheckId::host_access_in_flight) || is_enabled(CheckId::map_access_violation) ||
         is_enabled(CheckId::svm_unmapped_access);
}

bool finds_unwritten_bytes() { return settings().mode == Mode::deep && is_enabled(CheckId::uninitialized_read); }

void prepare_process() {
  if (!is_preloaded()) return;
  if (finds_unwritten_bytes()) host::start_poisoning_new_blocks();
  if (watches_accesses()) signals::keep_sigsegv_unblocked();
}

void on_exiting(Exiting& /*event*/) {
  {
    const LockedState lock;
    unwatch_if([](const WatchedRange& watched) { return !watched.target.ends_with_command; });
  }
  report_violations();
  const LockedState lock;
  close_range_table();
}

void on_crash(Crashing& event) {
  HandlerLock::abandon();
  for (const AccessViolation& violation : take_violations()) run_checks(violation, event.state, event.found);
}

void lift_in_child_of_fork() {
  HandlerLock::abandon();
  forget_watchpoints();
  remove_all_guard_pages();
}

bool is_guard_fault(const siginfo_t& info, const ucontext_t& context) {
  if (info.si_signo == SIGTRAP) return handle_trap(info, context);
  return info.si_signo == SIGSEGV && handle_page_fault(info, context);
}

}  // namespace clvet::guard
