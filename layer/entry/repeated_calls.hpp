// Loops set the same arguments and make the same launches again and again. Such a call goes round the wrapper, because
// most of what the checks said of it still holds.
#pragma once

#include <cerrno>
#include <concepts>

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

template <class Call>
concept Repeatable = track::RepeatableArgument<Call> || std::same_as<Call, call::EnqueueNDRangeKernel>;

/// The driver has refused what it took before.
[[gnu::cold]] void leave_failed_repeat(CallFrame& frame);

/// Forwards and records a repeated launch whose event the watchdog wants.
void forward_watched_repeat(call::EnqueueNDRangeKernel call, const Dispatch& next, CallFrame& frame,
                            launch::Repeat& repeat);

/// Does what catch_exceptions does, for work within a call's frame that cannot reach the application.
template <class Work>
void run_own_work(Work&& work) {
  const int saved_errno = errno;
  try {
    work();
  } catch (const std::exception& error) {
    give_up(error);
  }
  errno = saved_errno;
}

/// These return false if the call is no repeat. Otherwise its status is in the frame.
template <track::RepeatableArgument Call>
bool repeat_call(const Call& call, const Dispatch& next, CallFrame& frame) {
  bool is_repeat = false;
  run_own_work([&] {
    const CallStack place = frame.native_stack();
    const LockedState lock(LockedState::Hold::shared);
    const Kernel* kernel = track::repeat_argument(call, frame, place, lock);
    if (kernel == nullptr) return;
    count_repeated_call();
    recorder::enter_repeated_argument(call, frame, *kernel);
    is_repeat = true;
  });
  if (!is_repeat) return false;

  assert_no_lock_held();
  if (read_outcome(call, call.forward(next), frame)) {
    recorder::close_entry(frame);
    return true;
  }
  run_own_work([&] { track::set_opaque_argument(call.kernel, call.arg_index); });
  leave_failed_repeat(frame);
  return true;
}

inline bool repeat_call(const call::EnqueueNDRangeKernel& call, const Dispatch& next, CallFrame& frame) {
  launch::Repeat repeat;
  bool is_repeat = false;
  run_own_work([&] {
    const CallStack place = frame.call_stack();
    LockedState lock(LockedState::Hold::shared);
    if (!repeat.begin(call, frame, place, lock)) return;
    count_repeated_call();
    recorder::enter_repeated_launch(call, frame, repeat.command(), *lock);
    crash::remember_call(place);
    is_repeat = true;
  });
  if (!is_repeat) return false;

  assert_no_lock_held();
  if (watchdog::wants_event(*repeat.command().launch->kernel->tally)) {
    forward_watched_repeat(call, next, frame, repeat);
  } else {
    const bool succeeded = read_outcome(call, call.forward(next), frame);
    run_own_work([&] { repeat.end(frame.status, succeeded ? event_made_by(call) : nullptr); });
  }
  frame.status == CL_SUCCESS ? recorder::close_entry(frame) : leave_failed_repeat(frame);
  return true;
}

}  // namespace clvet
