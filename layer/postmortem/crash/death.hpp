// The last steps of a process that a signal is about to end. All but prepare_for_death are async-signal-safe.
#pragma once

#include <ucontext.h>

#include <csignal>

namespace clvet::crash {

/// At the start of a process, and again in the child of a fork.
void prepare_for_death();

/// Set on a thread that --on-error is about to stop: its signal is no crash.
extern constinit thread_local bool stops_on_purpose __attribute__((tls_model("initial-exec")));

/// Before the application's handler runs. If that raises the signal again, the report describes this fault.
void remember_fault(const siginfo_t& info, const ucontext_t& context);

/// Whether the signal that is being handled came from abort().
bool interrupts_abort();

/// Records the death, and waits until the finding is written. Only the first thread to die reports.
void report_death(const siginfo_t& info, ucontext_t& context);

/// Has the same signal end the process when the handler returns, so that a core dump shows the original fault.
void die_on_return(const siginfo_t& info);

/// Keeps a thread from ending the process in another way while one is reporting its death.
void await_death_in_progress();

}  // namespace clvet::crash
