#include "layer/entry/recorded_command.hpp"

#include <algorithm>

#include "layer/entry/common_steps.hpp"
#include "layer/entry/trackers.hpp"
#include "layer/model/check_hooks.hpp"
#include "layer/report/count_launch.hpp"
#include "layer/report/tally.hpp"
#include "layer/runtime/observers.hpp"

namespace clvet {
namespace {

void prepare_command(const CommandRun& run, Command& command) {
  command.is_recorded = true;
  command.call_stack = run.recorded.call_stack;
  command.call_stack.region = run.enqueued.region;
  command.waits.assign(run.waits.begin(), run.waits.end());
  command.launch = run.recorded.launch;
  if (!command.launch) return;
  command.launch->call_stack = command.call_stack;
  command.launch->enqueued = run.enqueued;
}

/// The mistake lies where the command was recorded, so that is the place of a finding.
void place_findings(const CommandRun& run, const Command& command, Findings& found) {
  for (Finding& finding : found.list) {
    // Some checks use any command to report on an earlier one.
    if (finding.call_stack && finding.call_stack->id != command.call_stack.id) continue;
    finding.at(command.call_stack);
    if (command.launch) finding.in_launch(*command.launch);
    const bool shows_enqueue = std::ranges::count(finding.related, "enqueued", &RelatedPlace::label) > 0;
    if (!shows_enqueue) finding.see("enqueued", run.enqueued);
  }
}

template <class Call>
void check_recorded(const Call& call, CommandRun& run, Command& command, CommonSteps& steps) {
  {
    const LockedState state;
    if (command.launch) command.launch->number = ++command.launch->kernel->tally->started;
    if (command.launch) steps.refuse(track::refusal_of_launch(*command.launch));
    track::Declared<Call>::kTracker.describe(call, *state, command);
    track::place(command, state, run.queue, {});
    run_checks(command, *state, steps.aftermath.found);
    place_findings(run, command, steps.aftermath.found);
    steps.finish_checks(*state);
  }
  steps.report_findings();
  run.position = command.position;
}

template <class Call>
cl_int submit_recorded(Call& call, CommandRun& run, const Command& command, CallFrame& frame) {
  call.num_events_in_wait_list = run.wait_list.size();
  call.event_wait_list = run.wait_list.empty() ? nullptr : run.wait_list.data();
  call.event = &run.event;
  notify_observers(Forwarding<Call>{call, frame, &command});
  notify_observers(Submitting{command});
  cl_int status = CL_SUCCESS;
  if constexpr (requires { call.kernel; }) {
    status = launch::submit(call, driver(), command);
  } else {
    status = call.forward(driver());
  }
  notify_observers(Forwarded<Call>{call, status});
  frame.status = status;
  frame.result = to_word(status);
  if (status == CL_SUCCESS) track::commit(command, LockedState(), nullptr);
  notify_observers(Returned<Call>{call, frame, status, &command});
  return status;
}

template <class Call>
cl_int run_as(Call call, CommandRun& run) {
  call.command_queue = run.queue;
  if constexpr (requires { call.kernel; }) {
    const auto pointer_to = [](const auto& sizes) { return sizes ? sizes->data() : nullptr; };
    const GivenRange& range = run.recorded.launch->given;
    call.global_work_offset = pointer_to(range.offset);
    call.global_work_size = pointer_to(range.global);
    call.local_work_size = pointer_to(range.local);
  }
  const auto words = call.words();
  const Caller no_caller;
  CallFrame frame(Call::kId, words, driver(), no_caller);
  CommonSteps steps(frame, false);
  Command command(steps.arena());
  prepare_command(run, command);
  check_recorded(call, run, command, steps);

  if (run.is_submitted) {
    if (command.launch) launch::count_submitted(*command.launch);
    track::commit(command, LockedState(), nullptr);
    return CL_SUCCESS;
  }
  if (!steps.frame.refused) return submit_recorded(call, run, command, steps.frame);
  if (command.launch) count_refused_launch(command.launch);
  return steps.frame.status;
}

}  // namespace

cl_int run_recorded_command(CommandRun& run) {
  return std::visit([&](const auto& call) { return run_as(call, run); }, run.recorded.call);
}

}  // namespace clvet
