// This wrapper is behind every entry point, core or extension. It checks, reports, forwards and records a call.
#pragma once

#include <cerrno>
#include <concepts>
#include <type_traits>

#include "layer/entry/call_fields.hpp"
#include "layer/entry/common_steps.hpp"
#include "layer/entry/lifecycle.hpp"
#include "layer/entry/repeated_calls.hpp"
#include "layer/entry/trackers.hpp"
#include "layer/launch/prove.hpp"
#include "layer/model/check_hooks.hpp"
#include "layer/model/core_calls.hpp"
#include "layer/report/count_launch.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/runtime/observers.hpp"

namespace clvet {

struct NoCommand {
  explicit NoCommand(std::pmr::memory_resource* /*arena*/) {}
};

template <class Call>
class Wrapper {
  static constexpr auto kTracker = track::Declared<Call>::kTracker;
  static constexpr bool kEnqueues = std::same_as<decltype(kTracker), const track::CommandTracker<Call>>;

 public:
  using Result = ResultOf<Call>;

  Wrapper(const Call& call, const Dispatch& next, CallFrame& frame)
      : call_(call), next_(next), steps_(frame, kEnqueues), command_(steps_.arena()) {}

  Result run() {
    const int errno_before = errno;
    catch_exceptions([this] { before_driver(); });
    errno = errno_before;
    Result result = frame().refused ? refuse(call_, frame()) : forward();
    const int errno_after = errno;
    catch_exceptions([&] { after_driver(result); });
    errno = errno_after;
    return result;
  }

 private:
  CallFrame& frame() { return steps_.frame; }
  Findings& found() { return steps_.aftermath.found; }

  const Command* tracked_command() {
    if constexpr (kEnqueues) return steps_.is_tracked() ? &command_ : nullptr;
    return nullptr;
  }

  void before_driver() {
    notify_observers(Entering<Call>{call_, frame()});
    if constexpr (kEnqueues) {
      check_command();
    } else {
      check_call();
    }
    steps_.report_findings();
    if (!steps_.is_tracked()) return;
    notify_observers(Forwarding<Call>{call_, frame(), tracked_command()});
    if constexpr (kEnqueues) notify_observers(Submitting{command_});
    if (!steps_.awaited.empty()) notify_observers(Waiting{steps_.awaited});
  }

  void check_call() {
    std::optional<LockedState> lock(std::in_place);
    const State& state = **lock;
    steps_.resolve_handles(lock);
    const std::optional<ArgumentHandle> argument = resolve_argument_handle(lock);
    steps_.check_handles(state);
    if (!steps_.has_sound_handles()) return;

    if (argument) steps_.check_argument_handle(*argument, state);
    if (kTracker.refusal != nullptr) steps_.refuse(kTracker.refusal(call_, state));
    run_checks(call_, state, found());
    if constexpr (std::same_as<Call, call::SetKernelArg>) {
      run_checks(ArgumentValue{*state.find<Kernel>(call_.kernel), call_}, state, found());
    }
    if constexpr (requires { as_core_call(call_); }) run_checks(as_core_call(call_), state, found());
    if (kTracker.add_awaited != nullptr) kTracker.add_awaited(call_, *lock, steps_.awaited);
    if (steps_.finish_checks(state) && kTracker.begin != nullptr) kTracker.begin(call_, *lock, steps_.aftermath);
  }

  std::optional<ArgumentHandle> resolve_argument_handle(std::optional<LockedState>& lock) {
    if (kTracker.argument_handle == nullptr) return std::nullopt;
    std::optional<ArgumentHandle> argument = kTracker.argument_handle(**lock, call_);
    if (!argument || !steps_.adopt(argument->use, argument->expected, lock)) return argument;
    return kTracker.argument_handle(**lock, call_);
  }

  void check_command() {
    std::optional<LockedState> lock(std::in_place);
    const State& state = **lock;
    command_.call_stack = frame().call_stack();
    if (steps_.resolve_handles(lock) && kTracker.snapshot != nullptr) {
      kTracker.snapshot(call_, *lock, command_.launch.emplace(steps_.arena()));
      // A proof can take milliseconds, and other threads must not wait for it.
      lock.reset();
      launch::prove(*command_.launch);
      steps_.relock(lock);
    }
    steps_.check_handles(state);
    if (!steps_.has_sound_handles()) return;

    if (command_.launch) steps_.refuse(track::refusal_of_launch(*command_.launch));
    run_checks(call_, state, found());
    command_.blocking = blocks(call_);
    kTracker.describe(call_, state, command_);
    track::place(command_, *lock, call_.command_queue, wait_list_of(call_));
    run_checks(command_, state, found());
    if (command_.launch && !found().list.empty()) found().add_launch(*command_.launch);
    if (command_.blocking) steps_.awaited.push_back(command_.position);
    if (steps_.finish_checks(state)) track::claim_unmap(command_, *lock);
  }

  Result forward() {
    assert_no_lock_held();
    spare_outputs_.supply(call_, frame());
    if constexpr (std::is_void_v<typename Call::Result>) {
      forward_by_tracker();
      return nullptr;
    } else {
      return forward_by_tracker();
    }
  }

  typename Call::Result forward_by_tracker() {
    // After an internal error the command may be described only in part.
    const bool is_tracked = steps_.is_tracked() && !has_given_up();
    if constexpr (kEnqueues) {
      if (is_tracked && kTracker.submit != nullptr) return kTracker.submit(call_, next_, command_);
    } else {
      if (is_tracked && kTracker.forward != nullptr) return kTracker.forward(call_, next_);
    }
    return call_.forward(next_);
  }

  void after_driver(Result& result) {
    if (steps_.is_tracked()) notify_observers(Forwarded<Call>{call_, result});
    const bool succeeded = read_outcome(call_, result, frame());
    if constexpr (kEnqueues) {
      record_command(result, succeeded);
    } else {
      if (kTracker.record_outcome != nullptr) kTracker.record_outcome(call_, frame());
      if (kTracker.record != nullptr && succeeded && steps_.is_tracked()) kTracker.record(call_, result);
    }
    if (!succeeded) steps_.note_failure();
    if (steps_.is_tracked()) steps_.note_waited();
    notify_observers(Returned<Call>{call_, frame(), result, tracked_command()});
  }

  void record_command(Result result, bool succeeded) {
    if (!steps_.is_tracked()) {
      if (kTracker.snapshot != nullptr) count_refused_launch(command_.launch);
      return;
    }
    // An internal error may have kept the command from its place in the order.
    if (!command_.queue) return;
    const LockedState lock;
    if (!succeeded) return track::abandon(command_, lock);
    if (kTracker.locate_mapping != nullptr) kTracker.locate_mapping(call_, result, command_, lock);
    track::commit(command_, lock, event_made_by(call_));
    if constexpr (std::same_as<Call, call::EnqueueNDRangeKernel>) {
      if (takes_repeats && frame().passed_checks) launch::prepare(call_, command_);
    }
  }

  Call call_;
  const Dispatch& next_;
  CommonSteps steps_;
  std::conditional_t<kEnqueues, Command, NoCommand> command_;
  SpareOutputs spare_outputs_;
};

template <class Call>
[[gnu::noinline]] typename Call::Result check_in_frame(const Call& call, const Dispatch& next, CallFrame& frame) {
  if (has_given_up()) return call.forward(next);
  ensure_started(next);
  return static_cast<typename Call::Result>(Wrapper<Call>(call, next, frame).run());
}

template <class Call>
[[gnu::noinline]] typename Call::Result check_in_full(const Call& call, const Dispatch& next, const Caller& caller) {
  const auto words = call.words();
  CallFrame frame(Call::kId, words, next, caller);
  frame.extension_name = extension_name_of(call);
  return check_in_frame(call, next, frame);
}

template <class Call>
typename Call::Result check_and_forward(const Call& call, const Dispatch& next, const Caller& caller) {
  return check_in_full(call, next, caller);
}

// A repeat is over so soon that calls between its parts would be much of its cost, so these two are flattened.
template <track::RepeatableArgument Call>
[[gnu::noinline, gnu::flatten]] cl_int check_and_forward(const Call& call, const Dispatch& next, const Caller& caller) {
  const std::optional<cl_int> status = takes_repeats ? repeat_call(call, next, caller) : std::nullopt;
  return status ? *status : check_in_full(call, next, caller);
}

template <std::same_as<call::EnqueueNDRangeKernel> Call>
[[gnu::noinline, gnu::flatten]] cl_int check_and_forward(const Call& call, const Dispatch& next, const Caller& caller) {
  const auto words = call.words();
  CallFrame frame(Call::kId, words, next, caller);  // Both ways need its stack.
  const std::optional<cl_int> status = takes_repeats ? repeat_call(call, next, frame) : std::nullopt;
  return status ? *status : check_in_frame(call, next, frame);
}

template <class Call>
[[gnu::always_inline]] inline typename Call::Result intercept(const Call& call, const Dispatch& next,
                                                              const Caller& caller) {
  // This is clvet's own call, or one that it has seen: with both a preload and a layer, each call arrives twice.
  if (this_thread.inside) return call.forward(next);
  // The copies keep the compiler from storing the call before it has made that test.
  return check_and_forward(Call(call), next, Caller(caller));
}

}  // namespace clvet
