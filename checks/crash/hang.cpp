#include "checks/check.hpp"
#include "common/base/text.hpp"
#include "layer/model/events/postmortem.hpp"

namespace clvet::checks::hang {
namespace {

constexpr size_t kMostCommandsNamed = 4;

std::string name_of_command(const CommandInFlight& command) {
  return command.kernel != nullptr ? fmt::format("kernel '{}'", *command.kernel)
                                   : std::string(name_of(command.call_stack.call));
}

void show_launch(Finding& finding, const Launch& launch) {
  finding.launch = std::make_shared<const Launch>(launch);
  finding.in_kernel(*launch.kernel);
  if (launch.kernel->signature != nullptr)
    finding.in_kernel(*launch.kernel, launch.kernel->signature->span, "still running");
}

void on_hang(const Hang& hang, const State& /*state*/, Findings& out) {
  Finding& finding = out.add("{} has waited for {:g} s", name_of(hang.call_stack.call), hang.seconds);
  finding.at(hang.call_stack);
  size_t named = 0;
  for (const auto& [command, progress, seconds, launch] : hang.commands) {
    const bool is_certain = progress == Progress::running;
    if ((!is_certain && progress != Progress::perhaps_running) || named++ >= kMostCommandsNamed) continue;
    const std::string name = name_of_command(command);
    if (named == 1 && is_certain) finding.message += fmt::format(", and {} is still running", name);
    if (named == 1 && launch) show_launch(finding, *launch);
    finding
        .detail("{} on queue #{} {} for at least {:.1f} s", name, command.queue_number,
                is_certain ? "has run" : "may have run", seconds)
        .see(name + " enqueued", command.call_stack);
  }
  const auto waiting =
      static_cast<uint64_t>(std::ranges::count(hang.commands, Progress::waiting, &CommandProgress::progress));
  if (waiting != 0) finding.detail("{} not started", counted(waiting, "command has", "commands have"));
  for (const auto& gate : hang.gates) {
    finding.detail("the wait depends on user event #{}, which has not been set", gate->event_number)
        .about({"event", gate->event_number}, gate->made);
  }
  finding.detail("clvet ends the process here, as --hang-after asks");
  if (finding.kernel) finding.advise("look for a loop that does not end with these arguments, or raise the limit");
  if (named == 0 && !hang.gates.empty())
    finding.advise("call clSetUserEventStatus before this call, or from another thread");
}

}  // namespace

void listen(Listener& listener) { listener.on(on_hang); }

}  // namespace clvet::checks::hang
