// This tells a driver's threads from the application's, by when they appear and whether they call OpenCL.
#pragma once

#include "layer/postmortem/watchdog/threads.hpp"

namespace clvet::watchdog {

/// Threads that appear between these two calls count as a driver's, until they call OpenCL. No lock may be held.
void before_driver_setup();
void after_driver_setup();

/// This runs after every call, and takes the state's lock only the first time on each thread.
void note_calling_thread();

/// The caller holds the state's lock.
ThreadIds driver_threads();

void forget_thread_owners();

}  // namespace clvet::watchdog
