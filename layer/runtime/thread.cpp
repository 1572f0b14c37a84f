#include "layer/runtime/thread.hpp"

#include <pthread.h>
#include <unwind.h>

#include <atomic>
#include <csignal>
#include <memory>

namespace clvet {
namespace {

constinit std::atomic<const Dispatch*> fallback_driver{nullptr};
constinit std::atomic<uint32_t> threads_seen{0};

void* run_own_thread(void* argument) {
  const std::unique_ptr<std::function<void()>> work(static_cast<std::function<void()>*>(argument));
  pthread_setname_np(pthread_self(), kOwnThreadName);
  this_thread.inside = true;
  (*work)();
  return nullptr;
}

}  // namespace

constinit thread_local ThreadState this_thread;

uint32_t number_new_thread() { return this_thread.number = ++threads_seen; }

const Dispatch& driver() {
  assert_no_lock_held();
  return this_thread.next != nullptr ? *this_thread.next : *fallback_driver.load();
}

void set_fallback_driver(const Dispatch& table) { fallback_driver = &table; }

// The library has a private copy of the unwinder, which fills in its table of registers only when it first walks a
// stack. Without that table it aborts as soon as the process's unwinder asks it to enter one of clvet's cleanups.
void prepare_for_foreign_unwinding() {
  _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_END_OF_STACK; }, nullptr);
}

bool start_own_thread(std::function<void()> work) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  auto* owned = new std::function<void()>(std::move(work));
  pthread_t thread{};
  const bool started = pthread_create(&thread, nullptr, run_own_thread, owned) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (started) {
    pthread_detach(thread);
  } else {
    delete owned;
  }
  return started;
}

}  // namespace clvet
