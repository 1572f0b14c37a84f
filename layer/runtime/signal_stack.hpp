// Each thread gets a signal stack, so that the handler can run when the thread's own stack has overflowed.
#pragma once

#include <pthread.h>

namespace clvet::signals {

/// This is known only where pthread_create is hooked.
extern constinit thread_local bool is_driver_thread __attribute__((tls_model("initial-exec")));

/// From now on, new threads get a signal stack.
void enable_signal_stacks();

/// Gives the calling thread a signal stack unless it has one. It is cheap after the first time.
void provide_signal_stack();

/// Does the work of pthread_create, and tells the new thread whether a driver started it.
int create_thread(pthread_t* thread, const pthread_attr_t* attributes, void* (*function)(void*), void* argument);

}  // namespace clvet::signals
