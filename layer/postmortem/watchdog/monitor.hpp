// The monitor looks for deadlocks, from a thread that exists only while some call blocks behind a user event.
#pragma once

#include "layer/model/events/postmortem.hpp"

namespace clvet::watchdog {

/// The calling thread is about to block behind user events. The caller of these two holds the state's lock.
void add_blocked_call(Deadlock wait);
void remove_blocked_call();

/// A thread in a wait that no user event holds will go on by itself, however idle it looks, so it rules a deadlock out.
void begin_ungated_wait();
void end_ungated_wait();

void forget_blocked_calls();

}  // namespace clvet::watchdog
