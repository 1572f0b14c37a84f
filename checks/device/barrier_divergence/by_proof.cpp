// Reports the divergence that a launch's proof has a witness for.
#include "checks/kernels/launch_wording.hpp"
#include "layer/model/causes.hpp"

namespace clvet::checks::barrier_divergence::by_proof {
namespace {

void on_command(const Command& command, const State&, Findings& found) {
  if (!has_verdict(command) || !command.launch->verdict->divergence) return;
  const Launch& launch = *command.launch;
  const proof::Divergence& divergence = *launch.verdict->divergence;
  const GroupCall& call = launch.info().group_calls[divergence.call];
  Finding& finding =
      found.add("in kernel '{}', only some work-items of a group reach {}", *launch.kernel->name, call.builtin);
  finding.rank = Rank::cause;
  const auto absent = std::span(divergence.absent).first(launch.range.dimensions);
  locate(finding, launch, call.span, "not reached by the whole group")
      .detail("{} reaches it, and work-item {} of the same group does not",
              describe_work_item(launch, divergence.arriving), tuple_text(absent))
      .shares_cause(cause::divergence(*launch.kernel))
      .detail("the driver may hang, or run a work-item past the guards that should stop it")
      .rule("a barrier or a work-group function must be reached by all work-items of a group, or by none")
      .advise("keep every work-item running: guard the memory accesses with 'if', and leave the barrier outside it");
  if (divergence.other_call) {
    locate(finding, launch, launch.info().group_calls[*divergence.other_call].span, "the others wait here")
        .advise("move the barrier out of the branch, so that the whole group reaches the same one");
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_command); }

}  // namespace clvet::checks::barrier_divergence::by_proof
