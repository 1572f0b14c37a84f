#include "layer/postmortem/crash/death.hpp"

#include <poll.h>
#include <unistd.h>

#include <atomic>

#include "common/base/uncancellable.hpp"
#include "layer/postmortem/crash/fallback_finding.hpp"
#include "layer/postmortem/crash/reporting_copy.hpp"
#include "layer/postmortem/recorder/recorder.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/resolved_addresses.hpp"
#include "layer/runtime/safe_memory.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/runtime/signal_chain.hpp"

namespace clvet::crash {
namespace {

enum class Stage : uint8_t { alive, reporting, reported };

constexpr int kWaitStepMs = 10;
constexpr int kTimeToDieMs = 1000;

constinit std::atomic<Stage> stage{Stage::alive};
constinit std::atomic<pid_t> prepared_process{0};  // A child that never calls OpenCL reports nothing.
constinit std::atomic<bool> finding_is_wanted{false};
constinit thread_local FatalSignal handled_signal __attribute__((tls_model("initial-exec")));
constinit thread_local ucontext_t* handled_context __attribute__((tls_model("initial-exec"))) = nullptr;

FatalSignal fatal_signal_of(const siginfo_t& info, const ucontext_t& context) {
  FatalSignal fatal{info.si_signo, info.si_code};
  fatal.instruction = instruction_of(context);
  fatal.stack_pointer = stack_pointer_of(context);
  if (info.si_code <= 0) {
    if (info.si_pid != getpid()) fatal.sender = info.si_pid;
  } else if (info.si_signo == SIGSEGV || info.si_signo == SIGBUS) {
    fatal.address = reinterpret_cast<uintptr_t>(info.si_addr);
    fatal.access = cpu_access_of(context);
  }
  return fatal;
}

}  // namespace

/// LLVM's handler queues the fault that it got once more, with the same details, while it is still running.
bool is_queued_again(const FatalSignal& fatal) {
  const FatalSignal& earlier = handled_signal;
  if (handled_context == nullptr || fatal.signal != earlier.signal || fatal.code != earlier.code) return false;
  if (fatal.address != earlier.address || fatal.instruction == earlier.instruction) return false;
  // A handler that has returned or jumped away leaves a context that is soon overwritten.
  const auto context = try_read<ucontext_t>(handled_context);
  return context && instruction_of(*context) == earlier.instruction &&
         resolved_addresses.libc.contains(fatal.instruction);
}

constinit thread_local bool stops_on_purpose = false;

void expect_stop(FindingLogged& event) {
  if (event.record.severity == Severity::error) stops_on_purpose = true;
}

void prepare_for_death() {
  prepare_fallback_finding();
  finding_is_wanted = is_enabled(CheckId::crash);
  stage = Stage::alive;
  prepared_process = getpid();
}

void remember_handled_signal(const siginfo_t& info, ucontext_t& context) {
  if (info.si_code <= 0) return;
  handled_signal = fatal_signal_of(info, context);
  handled_context = &context;
}

void report_death(const siginfo_t& info, ucontext_t& context) {
  if (prepared_process != getpid()) return;
  signals::block_all();
  const Uncancellable uncancellable;
  if (Stage expected = Stage::alive; !stage.compare_exchange_strong(expected, Stage::reporting)) {
    return await_death_in_progress();
  }
  const bool is_again = is_queued_again(fatal_signal_of(info, context));
  ucontext_t& origin = is_again ? *handled_context : context;
  const FatalSignal fatal = is_again ? handled_signal : fatal_signal_of(info, context);
  stop_investigating();
  recorder::record_death(fatal.signal, fatal.address);
  if (!stops_on_purpose) notify_observers(FatalSignalCaught{});
  if (finding_is_wanted && !stops_on_purpose && !report_from_copy(fatal, handled_signal, origin)) {
    write_fallback_finding(fatal.signal);
  }
  stage = Stage::reported;
}

void await_death_in_progress() {
  if (stage == Stage::alive) return;
  while (stage == Stage::reporting) poll(nullptr, 0, kWaitStepMs);
  poll(nullptr, 0, kTimeToDieMs);
}

}  // namespace clvet::crash
