#include "layer/postmortem/crash/signals.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "layer/postmortem/crash/death.hpp"
#include "layer/postmortem/crash/landmarks.hpp"
#include "layer/postmortem/recorder/file.hpp"
#include "layer/runtime/next_libc.hpp"

namespace clvet::crash {
namespace {

using Action = struct sigaction;
using Handler = void (*)(int, siginfo_t*, void*);

constexpr size_t kSlotCount = 96;

/// Filled once, and never changed afterwards.
struct Slot {
  std::atomic<bool> filled;
  Action action;
};

constinit std::array<Slot, kSlotCount> slots{};
constinit std::atomic<size_t> slots_taken{0};
constinit std::atomic<bool> leading{false};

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

bool is_watched(int signal) { return leading && std::ranges::find(kFatalSignals, signal) != kFatalSignals.end(); }
bool calls_function(const Action& action) { return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN; }

/// kSlotCount for a handler that is not clvet's.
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
  if (landmarks.python.contains(reinterpret_cast<uintptr_t>(action.sa_handler))) ours.sa_flags &= ~SA_NODEFER;
  return ours;
}

void reset_to_default(size_t slot, int signal) {
  Action current{};
  if (host::next_libc().sigaction(signal, nullptr, &current) != 0 || slot_of(current) != slot) return;
  const Action standard{};
  change_action(signal, &standard, nullptr);
}

bool is_own_fault(const siginfo_t& info, const ucontext_t& context) {
  if (info.si_code <= 0) return false;
  if (info.si_signo == SIGBUS) return recorder::rescue_file(info.si_addr);
  const FaultFilter filter = fault_filter;
  return filter != nullptr && filter(info, context);
}

void on_signal(size_t slot, int signal, siginfo_t* info, void* context) {
  auto& interrupted = *static_cast<ucontext_t*>(context);
  const int saved_errno = errno;
  const bool is_own = is_own_fault(*info, interrupted);
  errno = saved_errno;
  if (is_own) return;

  const Action& action = slots[slot].action;
  if (!calls_function(action)) {
    if (action.sa_handler == SIG_IGN && info->si_code <= 0) return;
    report_death(*info, interrupted);
    return die_on_return(*info);
  }
  remember_fault(*info, interrupted);
  if ((action.sa_flags & SA_RESETHAND) != 0) reset_to_default(slot, signal);
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
  // When its handler returns, abort() restores the default action where no hook can see it.
  if (signal == SIGABRT && interrupts_abort()) report_death(*info, interrupted);
  take_lead(signal);
}

}  // namespace

void take_lead(int signal) {
  Action current{};
  if (!is_watched(signal) || host::next_libc().sigaction(signal, nullptr, &current) != 0) return;
  const Action ours = wrapped(signal, current);
  if (ours.sa_handler != current.sa_handler) host::next_libc().sigaction(signal, &ours, nullptr);
}

void take_lead() {
  leading = true;
  for (const int signal : kFatalSignals) take_lead(signal);
}

int change_action(int signal, const Action* action, Action* old) {
  if (!is_watched(signal)) return host::next_libc().sigaction(signal, action, old);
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

}  // namespace clvet::crash
