#include "layer/postmortem/watchdog/thread_owners.hpp"

#include <unistd.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "common/base/forever.hpp"
#include "layer/model/state.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet::watchdog {
namespace {

/// The state's lock guards this.
struct ThreadOwners {
  ThreadIds of_drivers;
  ThreadIds of_application;
};

ThreadOwners& thread_owners() {
  static Forever<ThreadOwners> instance;
  return *instance;
}

constinit thread_local bool has_called_opencl __attribute__((tls_model("initial-exec"))) = false;
constinit thread_local ThreadIds* threads_before = nullptr;

}  // namespace

void before_driver_setup() {
  delete threads_before;
  threads_before = new ThreadIds(list_threads());
}

void after_driver_setup() {
  const std::unique_ptr<ThreadIds> before(std::exchange(threads_before, nullptr));
  if (!before) return;
  const ThreadIds now = list_threads();
  const LockedState lock;
  ThreadOwners& owners = thread_owners();
  std::ranges::set_difference(now, *before, std::inserter(owners.of_drivers, owners.of_drivers.end()));
  for (ThreadIds* threads : {&owners.of_drivers, &owners.of_application}) {
    std::erase_if(*threads, [&](pid_t thread) { return !now.contains(thread); });
  }
}

void note_calling_thread() {
  if (has_called_opencl) return;
  has_called_opencl = true;
  if (this_thread.in_event_callback) return;
  const LockedState lock;
  thread_owners().of_application.insert(gettid());
}

ThreadIds driver_threads() {
  const ThreadOwners& owners = thread_owners();
  ThreadIds threads;
  std::ranges::set_difference(owners.of_drivers, owners.of_application, std::inserter(threads, threads.end()));
  return threads;
}

void forget_thread_owners() { thread_owners() = {}; }

}  // namespace clvet::watchdog
