// Keeps clvet's handler in front of the fatal signals' actions, and passes on whatever is not clvet's own.
//
// Each action that clvet stands in front of has a handler of its own. So code that saves the current handler, and later
// calls or restores it, gets the behaviour that it saved. All functions here are async-signal-safe.
#pragma once

#include <ucontext.h>

#include <array>
#include <csignal>

namespace clvet::signals {

inline constexpr std::array kFatalSignals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGSYS, SIGTRAP};

/// A filter returns true when clvet itself caused the signal and has dealt with it, so that the thread can go on.
using Filter = bool (*)(const siginfo_t& info, const ucontext_t& context);

/// Filters see each signal that the processor raises before any handler does. Add them while the layer starts.
void add_filter(Filter filter);

/// The crash reporter learns through these of the signals that no filter takes.
struct Listener {
  void (*before_handler)(const siginfo_t& info, ucontext_t& context);
  void (*before_death)(const siginfo_t& info, ucontext_t& context);
};

/// Puts clvet's handler in front of every fatal signal's action, from now on.
void start_chaining(const Listener& listener);

/// Puts clvet's handler back in front of actions that were installed out of the hooks' sight.
void reinstall_handlers();
void reinstall_handler(int signal);

/// Makes the hooks keep SIGSEGV unblocked, because a thread that blocked it would die on a guard page.
void keep_sigsegv_unblocked();
bool keeps_sigsegv_unblocked();

/// Blocks every signal on this thread by a bare system call, which the hooks cannot soften.
void block_all();

/// Does the work of sigaction for the application, which sees only its own actions.
int change_action(int signal, const struct sigaction* action, struct sigaction* old);

/// Gives the application's handler behind one of clvet's. Any other is returned as it is.
sighandler_t unwrapped(sighandler_t handler);

}  // namespace clvet::signals
