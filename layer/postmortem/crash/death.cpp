#include "layer/postmortem/crash/death.hpp"

#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "common/base/uncancellable.hpp"
#include "layer/postmortem/crash/bare_finding.hpp"
#include "layer/postmortem/crash/crash.hpp"
#include "layer/postmortem/crash/landmarks.hpp"
#include "layer/postmortem/crash/reporting_copy.hpp"
#include "layer/runtime/next_libc.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::crash {
namespace {

enum class Stage : uint8_t { alive, reporting, reported };

constexpr int kWaitStepMs = 10;
constexpr int kTimeToDieMs = 1000;

constinit std::atomic<Stage> stage{Stage::alive};
constinit std::atomic<pid_t> prepared_process{0};  // a child that never calls OpenCL reports nothing
constinit std::atomic<bool> finding_is_wanted{false};
constinit thread_local Fault handled_fault __attribute__((tls_model("initial-exec")));

Fault fault_of(const siginfo_t& info, const ucontext_t& context) {
  Fault fault{info.si_signo, info.si_code};
  fault.instruction = instruction_of(context);
  fault.stack_pointer = stack_pointer_of(context);
  if (info.si_code <= 0) {
    if (info.si_pid != getpid()) fault.sender = info.si_pid;
  } else if (info.si_signo == SIGSEGV || info.si_signo == SIGBUS) {
    fault.address = reinterpret_cast<uintptr_t>(info.si_addr);
    fault.touch = touch_of(context);
  }
  return fault;
}

void block_all_signals() {
  sigset_t all;
  sigfillset(&all);
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, nullptr, _NSIG / 8);
}

}  // namespace

constinit thread_local bool stops_on_purpose = false;

void prepare_for_death() {
  prepare_bare_finding();
  finding_is_wanted = is_enabled(CheckId::crash);
  stage = Stage::alive;
  prepared_process = getpid();
}

void remember_fault(const siginfo_t& info, const ucontext_t& context) {
  if (info.si_code > 0) handled_fault = fault_of(info, context);
}

bool interrupts_abort() {
  constexpr size_t kFramesOfRaising = 6;
  RawStack stack;
  stack.capture();
  const auto raising = stack.frames().first(std::min(stack.depth, kFramesOfRaising));
  return std::ranges::any_of(raising, [](uintptr_t address) { return landmarks.abort.contains(address - 1); });
}

void report_death(const siginfo_t& info, ucontext_t& context) {
  if (prepared_process != getpid()) return;
  block_all_signals();
  const Uncancellable uncancellable;
  if (Stage expected = Stage::alive; !stage.compare_exchange_strong(expected, Stage::reporting)) {
    return await_death_in_progress();
  }
  const Fault fault = fault_of(info, context);
  recorder::record_death(fault.signal, fault.address);
  if (finding_is_wanted && !stops_on_purpose && !report_from_copy(fault, handled_fault, context)) {
    write_bare_finding(fault.signal);
  }
  stage = Stage::reported;
}

void die_on_return(const siginfo_t& info) {
  block_all_signals();
  const struct sigaction standard{};
  host::next_libc().sigaction(info.si_signo, &standard, nullptr);
  const long thread = syscall(SYS_gettid);
  if (syscall(SYS_rt_tgsigqueueinfo, getpid(), thread, info.si_signo, &info) != 0) raise(info.si_signo);
}

void await_death_in_progress() {
  if (stage == Stage::alive) return;
  while (stage == Stage::reporting) poll(nullptr, 0, kWaitStepMs);
  poll(nullptr, 0, kTimeToDieMs);
}

}  // namespace clvet::crash
