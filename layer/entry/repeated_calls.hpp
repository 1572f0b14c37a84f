// Loops set the same arguments and make the same launches again and again. Such a call goes round the wrapper, because
// most of what the checks said of it still holds.
#pragma once

#include <optional>

#include "layer/entry/call_fields.hpp"
#include "layer/launch/repeat.hpp"
#include "layer/postmortem/crash/evidence.hpp"
#include "layer/postmortem/recorder/calls.hpp"
#include "layer/postmortem/watchdog/launch_events.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/tally.hpp"
#include "layer/track/kernel_arguments.hpp"
#include "layer/track/repeated_arguments.hpp"

namespace clvet {

/// The driver has refused what it took before.
[[gnu::cold, gnu::noinline]] void leave_failed_repeat(CallFrame& frame);

/// Forwards and records a repeated launch whose event the watchdog wants.
[[gnu::noinline]] void forward_watched_repeat(call::EnqueueNDRangeKernel call, const Dispatch& next, CallFrame& frame,
                                              launch::Repeat& repeat);

/// Does what catch_exceptions does, for work inside clvet that cannot reach the application and leaves errno alone.
template <class Work>
void run_own_work(Work&& work) {
  try {
    work();
  } catch (const std::exception& error) {
    give_up(error);
  }
}

template <class Call>
[[gnu::cold, gnu::noinline]] void leave_failed_argument(const Call& call, const Dispatch& next, const Caller& caller,
                                                        recorder::Ticket ticket, cl_int status) {
  const auto words = call.words();
  CallFrame frame(Call::kId, words, next, caller);
  frame.ticket = ticket;
  read_outcome(call, status, frame);
  run_own_work([&] { track::set_opaque_argument(call.kernel, call.arg_index); });
  leave_failed_repeat(frame);
}

/// These return the status of the call, or nothing if it is no repeat.
template <track::RepeatableArgument Call>
std::optional<cl_int> repeat_call(const Call& call, const Dispatch& next, const Caller& caller) {
  const Inside inside;
  recorder::Ticket ticket;
  run_own_work([&] {
    const LockedState lock(LockedState::Hold::shared);
    const auto [kernel, argument] = track::repeat_argument(call, next, caller, lock);
    if (kernel == nullptr) return;
    count_repeated_call();
    ticket = recorder::enter_repeated_argument(call, *kernel, *argument);
  });
  if (ticket.entry == nullptr) return std::nullopt;

  assert_no_lock_held();
  const cl_int status = call.forward(next);
  if (status == CL_SUCCESS) {
    recorder::close_entry(ticket, to_word(CL_SUCCESS), CL_SUCCESS, recorder::Duration::none);
  } else {
    leave_failed_argument(call, next, caller, ticket, status);
  }
  return status;
}

inline std::optional<cl_int> repeat_call(const call::EnqueueNDRangeKernel& call, const Dispatch& next,
                                         CallFrame& frame) {
  launch::Repeat repeat;
  run_own_work([&] {
    const CallStack place = frame.call_stack();
    LockedState lock(LockedState::Hold::shared);
    if (!repeat.begin(call, place, lock)) return;
    count_repeated_call();
    crash::remember_call(place);
    frame.ticket = recorder::enter_repeated_launch(call, repeat.command(), *lock);
  });
  if (frame.ticket.entry == nullptr) return std::nullopt;

  assert_no_lock_held();
  if (watchdog::wants_event(*repeat.command().launch->kernel->tally)) {
    forward_watched_repeat(call, next, frame, repeat);
  } else {
    const bool succeeded = read_outcome(call, call.forward(next), frame);
    run_own_work([&] { repeat.end(frame.status, succeeded ? event_made_by(call) : nullptr); });
  }
  if (frame.status == CL_SUCCESS) {
    recorder::close_entry(frame.ticket, frame.result, frame.status);
  } else {
    leave_failed_repeat(frame);
  }
  return frame.status;
}

}  // namespace clvet
