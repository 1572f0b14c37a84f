#include "layer/runtime/signal_stack.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <optional>
#include <string_view>

#include "common/base/text.hpp"
#include "layer/runtime/modules.hpp"
#include "layer/runtime/next_libc.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet::signals {
namespace {

// The application's own handlers may come to run here too. Pages cost nothing until they do.
constexpr size_t kSignalStackSize = 256 << 10;

constinit std::atomic<bool> provides_signal_stacks{false};
constinit pthread_key_t signal_stack_key{};
constinit thread_local bool has_signal_stack __attribute__((tls_model("initial-exec"))) = false;

void remove_signal_stack(void* memory) {
  stack_t current{};
  if (sigaltstack(nullptr, &current) != 0) return;
  const stack_t none{.ss_flags = SS_DISABLE};
  if (current.ss_sp == memory && sigaltstack(&none, nullptr) != 0) return;
  host::next_libc().munmap(memory, kSignalStackSize);
}

[[gnu::noinline]] void add_signal_stack() {
  has_signal_stack = true;
  stack_t current{};
  if (sigaltstack(nullptr, &current) != 0 || (current.ss_flags & SS_DISABLE) == 0) return;
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
  void* memory = host::next_libc().mmap(nullptr, kSignalStackSize, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (memory == MAP_FAILED) return;
  mprotect(memory, getpagesize(), PROT_NONE);
  const stack_t stack{.ss_sp = memory, .ss_size = kSignalStackSize};
  sigaltstack(&stack, nullptr);
  pthread_setspecific(signal_stack_key, memory);
}

struct ThreadStart {
  void* (*function)(void*);
  void* argument;
  bool by_driver;
  bool is_drivers_alone;
};

/// A driver may be the first to use a pool of threads that runs the application's work too.
bool belongs_to_pool(void* (*function)(void*)) {
  const std::optional<host::Module> module = host::find_module(reinterpret_cast<uintptr_t>(function));
  if (!module) return true;
  const std::string_view name = base_name(module->name);
  return name.starts_with("libtbb") || name.find("omp") != std::string_view::npos;
}

void* run_thread(void* data) {
  const ThreadStart start = *static_cast<ThreadStart*>(data);
  host::next_libc().free(data);
  is_driver_thread = start.by_driver;
  this_thread.works_for_driver = start.is_drivers_alone;
  provide_signal_stack();
  return start.function(start.argument);
}

}  // namespace

constinit thread_local bool is_driver_thread = false;

void enable_signal_stacks() {
  provides_signal_stacks = pthread_key_create(&signal_stack_key, remove_signal_stack) == 0;
}

void provide_signal_stack() {
  if (!has_signal_stack && provides_signal_stacks) add_signal_stack();
}

int create_thread(pthread_t* thread, const pthread_attr_t* attributes, void* (*function)(void*), void* argument) {
  const host::Libc& libc = host::next_libc();
  auto* start = static_cast<ThreadStart*>(provides_signal_stacks ? libc.malloc(sizeof(ThreadStart)) : nullptr);
  if (start == nullptr) return libc.pthread_create(thread, attributes, function, argument);
  *start = {function, argument, this_thread.inside || (is_driver_thread && !this_thread.in_event_callback)};
  start->is_drivers_alone = (this_thread.inside || this_thread.works_for_driver) && !belongs_to_pool(function);
  const int error = libc.pthread_create(thread, attributes, run_thread, start);
  if (error != 0) libc.free(start);
  return error;
}

}  // namespace clvet::signals
