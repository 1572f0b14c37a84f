// These hooks keep clvet's signal handler in front, and able to run. Until OpenCL is used they change no action.
#include "layer/runtime/next_libc.hpp"
#include "layer/runtime/signal_chain.hpp"
#include "layer/runtime/signal_stack.hpp"

#ifndef CLVET_SANITIZED

namespace {

sighandler_t change_handler(decltype(&signal) change, int number, sighandler_t handler) {
  const sighandler_t old = change(number, handler);
  clvet::signals::reinstall_handler(number);
  return clvet::signals::unwrapped(old);
}

int change_mask(decltype(&sigprocmask) change, int how, const sigset_t* signals, sigset_t* old) {
  if (signals == nullptr || how == SIG_UNBLOCK || !clvet::signals::keeps_sigsegv_unblocked())
    return change(how, signals, old);
  sigset_t harmless = *signals;
  sigdelset(&harmless, SIGSEGV);
  return change(how, &harmless, old);
}

}  // namespace

CLVET_INTERPOSE int sigaction(int number, const struct sigaction* action, struct sigaction* old) noexcept {
  return clvet::signals::change_action(number, action, old);
}

CLVET_INTERPOSE sighandler_t signal(int number, sighandler_t handler) noexcept {
  return change_handler(clvet::host::next_libc().signal, number, handler);
}

CLVET_INTERPOSE sighandler_t bsd_signal(int number, sighandler_t handler) noexcept {
  return change_handler(clvet::host::next_libc().signal, number, handler);
}

CLVET_INTERPOSE sighandler_t sysv_signal(int number, sighandler_t handler) noexcept {
  return change_handler(clvet::host::next_libc().sysv_signal, number, handler);
}

CLVET_INTERPOSE sighandler_t __sysv_signal(int number, sighandler_t handler) noexcept {
  return change_handler(clvet::host::next_libc().sysv_signal, number, handler);
}

CLVET_INTERPOSE int sigprocmask(int how, const sigset_t* signals, sigset_t* old) noexcept {
  return change_mask(clvet::host::next_libc().sigprocmask, how, signals, old);
}

CLVET_INTERPOSE int pthread_sigmask(int how, const sigset_t* signals, sigset_t* old) noexcept {
  return change_mask(clvet::host::next_libc().pthread_sigmask, how, signals, old);
}

CLVET_INTERPOSE int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*function)(void*),
                                   void* argument) noexcept {
  return clvet::signals::create_thread(thread, attributes, function, argument);
}

#endif
