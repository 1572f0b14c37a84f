#include "layer/runtime/signal_chain.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <cstring>
#include <utility>

#include "common/base/errno_kept.hpp"
#include "layer/runtime/interrupted.hpp"
#include "layer/runtime/next_libc.hpp"
#include "layer/runtime/resolved_addresses.hpp"

namespace clvet::signals {
namespace {

using Action = struct sigaction;
using Handler = void (*)(int, siginfo_t*, void*);

constexpr size_t kSlotCount = 96;
constexpr size_t kMaxFilters = 4;

/// A slot is filled once and never changed, so that handlers can read it without a lock.
struct Slot {
  std::atomic<bool> filled;
  Action action;
};

constinit std::array<Slot, kSlotCount> slots{};
constinit std::atomic<size_t> slots_taken{0};
constinit std::atomic<bool> is_chaining{false};
constinit std::atomic<bool> sigsegv_stays_unblocked{false};
constinit std::array<std::atomic<Filter>, kMaxFilters> filters{};
constinit Listener listener{};  // It is set before the first handler is installed.

void on_signal(size_t slot, int signal, siginfo_t* info, void* context);

template <size_t Index>
void handler_of_slot(int signal, siginfo_t* info, void* context) {
  on_signal(Index, signal, info, context);
}

template <size_t... Indices>
constexpr std::array<Handler, kSlotCount> all_handlers(std::index_sequence<Indices...> /*indices*/) {
  return {handler_of_slot<Indices>...};
}

constexpr auto kHandlers = all_handlers(std::make_index_sequence<kSlotCount>());

bool is_chained(int signal) { return is_chaining && std::ranges::find(kFatalSignals, signal) != kFatalSignals.end(); }
bool calls_function(const Action& action) { return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN; }

/// Returns kSlotCount for a handler that is not clvet's.
size_t slot_of(const Action& action) { return std::ranges::find(kHandlers, action.sa_sigaction) - kHandlers.begin(); }

size_t slot_for(const Action& action) {
  for (size_t slot = 0; slot < kSlotCount; ++slot) {
    const Action& known = slots[slot].action;
    if (slots[slot].filled && known.sa_handler == action.sa_handler && known.sa_flags == action.sa_flags &&
        std::memcmp(&known.sa_mask, &action.sa_mask, _NSIG / 8) == 0) {
      return slot;
    }
  }
  const size_t slot = slots_taken++;
  if (slot >= kSlotCount) return kSlotCount;
  slots[slot].action = action;
  slots[slot].filled = true;
  return slot;
}

/// The application's handler keeps its mask and its stack.
Action wrapped(int signal, const Action& action) {
  // An ignored signal stays ignored across exec, but guarded pages need their handler.
  const bool is_ignored = action.sa_handler == SIG_IGN && signal != SIGSEGV;
  const size_t slot = is_ignored || slot_of(action) != kSlotCount ? kSlotCount : slot_for(action);
  if (slot == kSlotCount) return action;
  Action ours = action;
  ours.sa_sigaction = kHandlers[slot];
  ours.sa_flags = calls_function(action) ? action.sa_flags & ~static_cast<int>(SA_RESETHAND) : SA_ONSTACK | SA_RESTART;
  ours.sa_flags |= SA_SIGINFO;
  // Python's faulthandler resets the action and raises the signal again. That must wait until clvet is back in front.
  if (resolved_addresses.python.contains(reinterpret_cast<uintptr_t>(action.sa_handler))) ours.sa_flags &= ~SA_NODEFER;
  return ours;
}

void reset_to_default(size_t slot, int signal) {
  Action current{};
  if (host::next_libc().sigaction(signal, nullptr, &current) != 0 || slot_of(current) != slot) return;
  const Action standard{};
  change_action(signal, &standard, nullptr);
}

bool is_filtered(const siginfo_t& info, const ucontext_t& context) {
  if (info.si_code <= 0) return false;
  return std::ranges::any_of(filters, [&](Filter filter) { return filter != nullptr && filter(info, context); });
}

bool interrupts_abort() {
  constexpr size_t kFramesOfRaising = 6;
  RawStack stack;
  stack.capture();
  const auto raising = stack.frames().first(std::min(stack.depth, kFramesOfRaising));
  return std::ranges::any_of(raising, [](uintptr_t address) { return resolved_addresses.abort.contains(address - 1); });
}

/// The same signal ends the process when the handler returns, so that a core dump shows the original fault.
void die_on_return(const siginfo_t& info) {
  block_all();
  const struct sigaction standard{};
  host::next_libc().sigaction(info.si_signo, &standard, nullptr);
  const long thread = syscall(SYS_gettid);
  if (syscall(SYS_rt_tgsigqueueinfo, getpid(), thread, info.si_signo, &info) != 0) raise(info.si_signo);
}

void on_signal(size_t slot, int signal, siginfo_t* info, void* context) {
  auto& interrupted = *static_cast<ucontext_t*>(context);
  if (const ErrnoKept errno_kept; is_filtered(*info, interrupted)) return;

  const Action& action = slots[slot].action;
  if (!calls_function(action)) {
    if (action.sa_handler == SIG_IGN && info->si_code <= 0) return;
    listener.before_death(*info, interrupted);
    return die_on_return(*info);
  }
  listener.before_handler(*info, interrupted);
  if ((action.sa_flags & SA_RESETHAND) != 0) reset_to_default(slot, signal);
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
  // When its handler returns, abort() restores the default action where no hook can see it.
  if (signal == SIGABRT && interrupts_abort()) listener.before_death(*info, interrupted);
  reinstall_handler(signal);
}

}  // namespace

void reinstall_handler(int signal) {
  Action current{};
  if (!is_chained(signal) || host::next_libc().sigaction(signal, nullptr, &current) != 0) return;
  const Action ours = wrapped(signal, current);
  if (ours.sa_handler != current.sa_handler) host::next_libc().sigaction(signal, &ours, nullptr);
}

void add_filter(Filter filter) {
  const auto unused = std::ranges::find_if(filters, [](Filter known) { return known == nullptr; });
  assert(unused != filters.end());
  *unused = filter;
}

void start_chaining(const Listener& new_listener) {
  listener = new_listener;
  is_chaining = true;
  reinstall_handlers();
}

void keep_sigsegv_unblocked() { sigsegv_stays_unblocked = true; }
bool keeps_sigsegv_unblocked() { return sigsegv_stays_unblocked; }

void block_all() {
  sigset_t all;
  sigfillset(&all);
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, nullptr, _NSIG / 8);
}

void reinstall_handlers() {
  for (const int signal : kFatalSignals) reinstall_handler(signal);
}

int change_action(int signal, const Action* action, Action* old) {
  if (!is_chained(signal)) return host::next_libc().sigaction(signal, action, old);
  const Action ours = action != nullptr ? wrapped(signal, *action) : Action{};
  const int result = host::next_libc().sigaction(signal, action != nullptr ? &ours : nullptr, old);
  if (result == 0 && old != nullptr && slot_of(*old) != kSlotCount) *old = slots[slot_of(*old)].action;
  return result;
}

sighandler_t unwrapped(sighandler_t handler) {
  Action action{};
  action.sa_handler = handler;
  return slot_of(action) != kSlotCount ? slots[slot_of(action)].action.sa_handler : handler;
}

}  // namespace clvet::signals
