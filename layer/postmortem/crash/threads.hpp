// What each thread needs before it can crash: a stack for the handler to run on when its own has overflowed.
#pragma once

#include <pthread.h>

namespace clvet::crash {

/// Known only where pthread_create is hooked.
extern constinit thread_local bool is_thread_of_driver __attribute__((tls_model("initial-exec")));

/// From now on, new threads get a signal stack.
void start_preparing_threads();

/// For the calling thread, unless it has one. Cheap after the first time.
void provide_signal_stack();

/// What pthread_create does for the application and for drivers.
int create_thread(pthread_t* thread, const pthread_attr_t* attributes, void* (*function)(void*), void* argument);

}  // namespace clvet::crash
