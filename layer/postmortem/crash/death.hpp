// These are the last steps of a process that a signal is about to end. What the handler calls is async-signal-safe.
#pragma once

#include <ucontext.h>

#include <csignal>

#include "layer/report/report.hpp"

namespace clvet::crash {

/// Call this at the start of a process, and again in the child of a fork.
void prepare_for_death();

/// This is set on a thread that --on-error is about to stop, so that its signal is not reported as a crash.
extern constinit thread_local bool stops_on_purpose __attribute__((tls_model("initial-exec")));

/// Sets stops_on_purpose at an error, because --on-error will raise a signal next.
void expect_stop(FindingLogged& event);

/// This runs before the application's handler. If that raises the signal again, the report describes the original.
void remember_handled_signal(const siginfo_t& info, ucontext_t& context);

/// Records the death, and waits until the finding is written. Only the first thread to die reports.
void report_death(const siginfo_t& info, ucontext_t& context);

/// Keeps a thread from ending the process in another way while one is reporting its death.
void await_death_in_progress();

}  // namespace clvet::crash
