#include <csignal>

#include "checks/crash/fault_address.hpp"
#include "common/base/text.hpp"

namespace clvet::checks::crash {
namespace {

constexpr size_t kCommandsShown = 8;
constexpr size_t kCallsShown = 8;

/// A pointer whose upper bits are garbage faults with no address.
bool has_address(const FatalSignal& fatal) {
  return (fatal.signal == SIGSEGV || fatal.signal == SIGBUS) && fatal.code > 0 && fatal.code != SI_KERNEL;
}

std::string cause_of(const Crash& crash) {
  const FatalSignal& fatal = crash.fatal;
  if (fatal.sender != 0) return fmt::format(", sent by process {}", fatal.sender);
  if (is_stack_overflow(fatal)) return ": stack overflow";
  if (has_address(fatal)) {
    constexpr const char* kAccesses[] = {"an access to", "a read of", "a write to", "a jump to"};
    return fmt::format(": {} address {:#x}", kAccesses[static_cast<size_t>(fatal.access)], fatal.address);
  }
  if (fatal.signal == SIGSEGV && fatal.code > 0) return ": an access through a garbage or misaligned pointer";
  if (fatal.signal == SIGFPE && fatal.code == FPE_INTDIV) return ": integer division by zero";
  return crash.abort_message.empty() ? "" : ": " + crash.abort_message;
}

void add_place(const Crash& crash, Finding& finding) {
  const std::string code = crash.module.empty() ? "" : fmt::format(", in {}", base_name(crash.module));
  if (crash.on_driver_thread) {
    const bool has_enqueue = crash.call_stack.call != CallId::none;
    finding.detail("on a thread of the driver{}{}", code,
                   has_enqueue ? "; the stack goes on with the command's enqueue" : "");
  } else if (crash.thread == 0) {
    finding.detail("on a thread that never called OpenCL, such as a driver's{}", code);
  } else {
    finding.detail("on thread {}{}", crash.thread, code);
  }
}

void add_work_in_flight(const Crash& crash, Finding& finding) {
  const std::span calls = crash.calls_in_progress;
  for (const auto& [call, call_stack] : calls.first(std::min(kCallsShown, calls.size()))) {
    finding.detail("thread {} was in {}{}", call.thread, describe(call),
                   call.kernel.empty() ? "" : fmt::format(" for kernel '{}'", call.kernel));
    if (call.thread != crash.thread) finding.see(fmt::format("thread {} in", call.thread), call_stack);
  }
  const size_t shown = std::min(kCommandsShown, crash.commands.size());
  if (shown < crash.commands.size())
    finding.detail("{} in flight; the oldest follow", counted(crash.commands.size(), "command"));
  for (const CommandInFlight& command : std::span(crash.commands).first(shown)) {
    const std::string name = command.kernel != nullptr ? fmt::format("kernel '{}'", *command.kernel)
                                                       : std::string(name_of(command.call_stack.call));
    finding.detail("in flight on queue #{}: {}", command.queue_number, name).see("in flight", command.call_stack);
  }
}

void advise_on_circumstances(const Crash& crash, Finding& finding) {
  const auto mentions = [&](std::string_view word) { return crash.abort_message.find(word) != std::string::npos; };
  if (mentions("corrupt") || mentions("free()") || mentions("alloc()")) {
    finding.advise("the heap was damaged earlier, perhaps by a kernel or a transfer that overran its memory");
  } else if (crash.thread == 0 && (!crash.commands.empty() || !crash.calls_in_progress.empty())) {
    finding.advise("a driver runs commands on its own threads, so suspect those in flight");
  } else if (crash.call_stack.call != CallId::none) {
    finding.advise("check the pointers and sizes given to {}, and to the commands in flight",
                   name_of(crash.call_stack.call));
  }
}

void on_crash(const Crash& crash, const State& state, Findings& out) {
  Finding& finding = out.add("the process died on {}{}", signal_name(crash.fatal.signal), cause_of(crash));
  finding.at(crash.call_stack);
  advise_on_circumstances(crash, finding);
  if (has_address(crash.fatal)) explain_fault_address(crash, state, finding);
  add_place(crash, finding);
  add_work_in_flight(crash, finding);
  for (const std::string& hint : crash.hints) finding.detail("known to crash some drivers: {}", hint);
}

}  // namespace

void listen(Listener& listener) { listener.on(on_crash); }

}  // namespace clvet::checks::crash
