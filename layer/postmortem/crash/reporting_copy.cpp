#include "layer/postmortem/crash/reporting_copy.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csetjmp>
#include <cstring>

#include "layer/postmortem/crash/death.hpp"
#include "layer/postmortem/crash/emergency_heap.hpp"
#include "layer/postmortem/crash/evidence.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"
#include "layer/runtime/next_libc.hpp"
#include "layer/runtime/signal_chain.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet::crash {
namespace {

constexpr int kPollStepMs = 5;
constexpr int kReportLimitMs = 20'000;
constexpr size_t kReportStackSize = 1 << 20;
constexpr size_t kEmergencyHeapSize = 16 << 20;

// The copy has one thread, and the signal stack may be small, so its variables are static.
constinit FatalSignal reported_signal;
constinit RawStack reported_stack;
constinit sigjmp_buf unwinding_failed{};
constinit ucontext_t on_own_stack{};

[[noreturn]] void end_copy(bool has_reported) {
  for (;;) syscall(SYS_exit_group, has_reported ? 0 : 1);
}

/// The application's handlers must not run in the copy.
void handle_own_faults(sighandler_t handler) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_NODEFER;
  sigset_t faults;
  sigemptyset(&faults);
  for (const int signal : signals::kFatalSignals) {
    host::next_libc().sigaction(signal, &action, nullptr);
    sigaddset(&faults, signal);
  }
  syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &faults, nullptr, _NSIG / 8);
}

/// Keeps the frames that come before any damage to the stack.
void unwind_as_far_as_possible() {
  handle_own_faults([](int) { siglongjmp(unwinding_failed, 1); });
  if (sigsetjmp(unwinding_failed, 0) == 0) reported_stack.capture();
  handle_own_faults([](int) { end_copy(stops_on_purpose); });
}

/// Drops the frames of the handlers that lie above an interrupted instruction. Returns false if it is not on the stack.
bool start_stack_at(uintptr_t instruction) {
  const auto frames = reported_stack.frames();
  const auto first = std::ranges::find(frames, instruction + 1);
  if (first == frames.end()) return false;
  reported_stack.depth = frames.end() - first;
  std::memmove(reported_stack.addresses.data(), &*first, reported_stack.depth * sizeof(uintptr_t));
  return true;
}

void choose_signal(const FatalSignal& fatal, const FatalSignal& earlier) {
  const bool is_raised_again = fatal.code <= 0 && fatal.signal == earlier.signal && start_stack_at(earlier.instruction);
  reported_signal = is_raised_again ? earlier : fatal;
}

void write_report() {
  describe_crash(reported_signal, reported_stack.frames());
  end_copy(true);
}

[[noreturn]] void run_copy(const FatalSignal& fatal, const FatalSignal& earlier, ucontext_t& context) {
  syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  if (fatal.access == CpuAccess::execute) undo_wild_call(context);
  unwind_as_far_as_possible();
  start_stack_at(instruction_of(context));
  choose_signal(fatal, earlier);

  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  const long mapped =
      syscall(SYS_mmap, 0L, kReportStackSize + kEmergencyHeapSize, PROT_READ | PROT_WRITE, flags, -1, 0L);
  if (mapped == -1 || getcontext(&on_own_stack) != 0) end_copy(false);
  auto* memory = reinterpret_cast<std::byte*>(mapped);
  emergency_heap.take_over({memory + kReportStackSize, kEmergencyHeapSize});
  ForkSafeMutex::abandon_all();
  this_thread.inside = true;

  on_own_stack.uc_stack = {.ss_sp = memory, .ss_size = kReportStackSize};
  makecontext(&on_own_stack, write_report, 0);
  setcontext(&on_own_stack);
  end_copy(false);
}

}  // namespace

bool report_from_copy(const FatalSignal& fatal, const FatalSignal& earlier, ucontext_t& context) {
  // Unlike fork(), this runs no handlers, takes no locks and raises no SIGCHLD.
  const long copy = syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
  if (copy < 0) return false;
  if (copy == 0) run_copy(fatal, earlier, context);

  int status = 0;
  for (int waited = 0; waited < kReportLimitMs; waited += kPollStepMs) {
    const long ended = syscall(SYS_wait4, copy, &status, __WALL | WNOHANG, nullptr);
    if (ended != 0) return ended == copy && status == 0;
    poll(nullptr, 0, kPollStepMs);
  }
  syscall(SYS_kill, copy, SIGKILL);
  return false;
}

}  // namespace clvet::crash
