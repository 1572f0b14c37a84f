// Keeps clvet's handler in front of the fatal signals' actions, and passes on whatever is not clvet's own.
//
// Each action that clvet stands in front of has a handler of its own. So code that saves the current handler, and later
// calls or restores it, gets the behaviour that it saved. All functions here are async-signal-safe.
#pragma once

#include <ucontext.h>

#include <array>
#include <atomic>
#include <csignal>

namespace clvet::crash {

inline constexpr std::array kFatalSignals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGSYS, SIGTRAP};

/// True when the signal was of clvet's own making, and the thread can go on.
using FaultFilter = bool (*)(const siginfo_t& info, const ucontext_t& context);
constinit inline std::atomic<FaultFilter> fault_filter{nullptr};

/// Set from the start in deep mode: a thread that blocked SIGSEGV would die on a guarded page.
constinit inline std::atomic<bool> needs_faults_delivered{false};

/// Gets in front of every action that was installed out of the hooks' sight.
void take_lead();
void take_lead(int signal);

/// What sigaction does for the application, which sees only its own actions.
int change_action(int signal, const struct sigaction* action, struct sigaction* old);

/// The application's handler behind one of clvet's; any other is returned as it is.
sighandler_t unwrapped(sighandler_t handler);

}  // namespace clvet::crash
