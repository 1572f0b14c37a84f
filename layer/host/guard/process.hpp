// These functions fit the guards into the life of the process: its start, signals, forks and end.
#pragma once

#include <csignal>

#include "layer/model/events.hpp"
#include "layer/model/events/postmortem.hpp"

namespace clvet::guard {

/// These tell which of the guards' two jobs the enabled checks need.
bool watches_accesses();
bool finds_unwritten_bytes();

/// This runs when the library is loaded, because programs allocate and start threads before their first OpenCL call.
void prepare_process();

/// This signal filter takes the faults of guard pages and the traps of watchpoints.
bool is_guard_fault(const siginfo_t& info, const ucontext_t& context);

void lift_in_child_of_fork();
void on_exiting(Exiting& event);
void on_crash(Crashing& event);

}  // namespace clvet::guard
