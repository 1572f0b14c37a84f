// The one wrapper behind every entry point: checks, log, launch plan, driver, state.
#pragma once

#include <cerrno>
#include <concepts>
#include <type_traits>
#include <variant>

#include "layer/entry/extensions.hpp"
#include "layer/entry/interception.hpp"
#include "layer/entry/lifecycle.hpp"
#include "layer/entry/repeated_argument.hpp"
#include "layer/launch/plan.hpp"
#include "layer/model/check_hooks.hpp"
#include "layer/model/events.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/track/callbacks.hpp"
#include "layer/track/commands.hpp"
#include "layer/track/contexts.hpp"
#include "layer/track/discovery.hpp"
#include "layer/track/effects.hpp"
#include "layer/track/kernels.hpp"
#include "layer/track/lifetimes.hpp"
#include "layer/track/memory.hpp"
#include "layer/track/programs.hpp"
#include "layer/track/waits.hpp"

namespace clvet {

template <class Call>
concept Enqueues =
    requires(const Call& call, const State& state, Command& command) { track::describe(call, state, command); };

template <class Call>
bool blocks(const Call& call) {
  if constexpr (requires { call.blocking_read; }) return call.blocking_read != CL_FALSE;
  if constexpr (requires { call.blocking_write; }) return call.blocking_write != CL_FALSE;
  if constexpr (requires { call.blocking_copy; }) return call.blocking_copy != CL_FALSE;
  if constexpr (requires { call.blocking_map; }) return call.blocking_map != CL_FALSE;
  return false;
}

template <class Call>
std::span<const cl_event> wait_list_of(const Call& call) {
  if constexpr (requires { call.event_wait_list; }) {
    if (call.event_wait_list != nullptr) return {call.event_wait_list, call.num_events_in_wait_list};
  }
  return {};
}

/// Runs one call. A tracker takes part by having an overload for it: describe, begin, forward or submit, then
/// succeeded or ended.
template <class Call>
class Wrapper final : CallSteps {
 public:
  using Result = ResultOf<Call>;

  Wrapper(const Call& call, const Dispatch& next, const Caller& caller)
      : call_(call), words_(call.words()), next_(next), current_(Call::kId, words_, next, caller, Enqueues<Call>) {}

  Result run() {
    const int errno_before = errno;
    catch_exceptions([this] { before_driver(); });
    errno = errno_before;
    Result result = frame().refused ? refusal() : forward();
    const int errno_after = errno;
    catch_exceptions([&] { after_driver(result); });
    errno = errno_after;
    return result;
  }

 private:
  CallFrame& frame() { return current_.frame; }
  bool tracked() { return current_.sound && !frame().refused; }

  const Command* tracked_command() {
    if constexpr (Enqueues<Call>) return tracked() ? &command_ : nullptr;
    return nullptr;
  }

  std::optional<ArgumentHandle> argument_handle(const State& state) const override {
    if constexpr (std::same_as<Call, call::SetKernelArg>) return track::handle_in_argument(state, call_);
    return std::nullopt;
  }

  void inspect_call(State& state, Findings& found) override {
    run_checks(std::as_const(call_), state, found);
    if constexpr (Enqueues<Call>) {
      command_.call_stack = frame().call_stack();
      command_.blocking = blocks(call_);
      track::describe(call_, state, command_);
      track::place(command_, state, call_.command_queue, wait_list_of(call_));
      run_checks(std::as_const(command_), state, found);
      if (command_.blocking) current_.awaited.push_back(command_.position);
    } else if constexpr (requires { track::add_awaited(call_, state, current_.awaited); }) {
      track::add_awaited(call_, state, current_.awaited);
    }
  }

  void begin_call(State& state, Findings& found) override {
    if constexpr (Enqueues<Call>) track::claim_unmap(command_);
    if constexpr (requires { track::begin(call_, state, found); }) track::begin(call_, state, found);
  }

  void before_driver() {
    notify_observers(Entering<Call>{call_, frame()});
    current_.check(*this);
    if (!tracked()) return;
    notify_observers(Forwarding<Call>{call_, frame(), tracked_command()});
    if constexpr (Enqueues<Call>) notify_observers(Submitting{command_});
    if (!current_.awaited.empty()) notify_observers(Waiting{current_.awaited});
  }

  Result refusal() {
    if constexpr (requires { call_.errcode_ret; }) {
      if (call_.errcode_ret != nullptr) *call_.errcode_ret = frame().status;
    }
    if constexpr (std::same_as<Result, cl_int>) return frame().status;
    return {};
  }

  /// The trackers need some results that the application may not have asked for.
  void supply_outputs() {
    const auto supply = [](auto*& output, auto& spare) {
      if (output == nullptr) output = &spare;
    };
    if constexpr (requires { call_.errcode_ret; }) supply(call_.errcode_ret, frame().status);
    if constexpr (std::same_as<Call, call::GetPlatformIDs>) {
      if (call_.platforms != nullptr) supply(call_.num_platforms, spare_count_);
    } else if constexpr (std::same_as<Call, call::GetDeviceIDs>) {
      if (call_.devices != nullptr) supply(call_.num_devices, spare_count_);
    } else if constexpr (std::same_as<Call, call::CreateSubDevices>) {
      if (call_.out_devices != nullptr) supply(call_.num_devices_ret, spare_count_);
    } else if constexpr (std::same_as<Call, call::CreateKernelsInProgram>) {
      if (call_.kernels != nullptr) supply(call_.num_kernels_ret, spare_count_);
    } else if constexpr (requires { call_.param_value_size_ret; }) {
      if (call_.param_value != nullptr) supply(call_.param_value_size_ret, spare_size_);
    }
  }

  Result forward() {
    supply_outputs();
    if constexpr (requires { track::submit(call_, next_, command_); }) {
      if (tracked()) return track::submit(call_, next_, command_);
    } else if constexpr (requires { track::forward(call_, next_); }) {
      if (tracked()) return track::forward(call_, next_);
    }
    if constexpr (std::is_void_v<typename Call::Result>) {
      call_.forward(next_);
      return nullptr;
    } else {
      return call_.forward(next_);
    }
  }

  /// Whether the driver did what was asked.
  bool read_outcome(Result result) {
    if constexpr (std::is_void_v<typename Call::Result>) {
      return !frame().refused;
    } else {
      frame().result = to_word(result);
      if constexpr (std::same_as<Result, cl_int>) frame().status = result;
      if constexpr (requires { call_.errcode_ret; }) {
        if (call_.errcode_ret != nullptr) frame().status = *call_.errcode_ret;
      }
      if constexpr (std::same_as<Call, call::SVMAlloc>) return result != nullptr;
      return frame().status == CL_SUCCESS;
    }
  }

  void finish_command(Result result, bool succeeded) {
    const LockedState state;
    if (!succeeded) return track::abandon(command_);
    if constexpr (requires { track::locate_mapping(call_, result, command_, *state); }) {
      track::locate_mapping(call_, result, command_, *state);
    }
    cl_event event = nullptr;
    if constexpr (requires { call_.event; }) event = call_.event != nullptr ? *call_.event : nullptr;
    track::commit(command_, *state, event);
  }

  void record_success(Result result) {
    if constexpr (requires { call_.param_value_size_ret; }) {
      if (call_.param_value != nullptr) {
        track::note_query(call_.param_name, call_.param_value,
                          std::min(*call_.param_value_size_ret, call_.param_value_size));
      }
    }
    if constexpr (requires { track::succeeded(call_, result); }) {
      track::succeeded(call_, result);
    } else if constexpr (std::same_as<Result, cl_mem>) {
      track::discover_created(result, ObjectType::memory);
    } else if constexpr (std::same_as<Result, cl_event>) {
      track::discover_created(result, ObjectType::event);
    }
  }

  void after_driver(Result& result) {
    if (tracked()) notify_observers(Forwarded<Call>{call_, result});
    const bool succeeded = read_outcome(result);
    if constexpr (Enqueues<Call>) {
      if (tracked()) {
        finish_command(result, succeeded);
      } else if (Call::kId == CallId::EnqueueNDRangeKernel || Call::kId == CallId::EnqueueTask) {
        track::count_refused_launch(command_);
      }
    }
    if constexpr (requires { track::ended(call_, frame()); }) track::ended(call_, frame());
    if (succeeded && tracked()) record_success(result);
    if (!succeeded) current_.note_failure();
    if (tracked()) current_.note_waited();
    notify_observers(Returned<Call>{call_, frame(), result, tracked_command()});
  }

  Call call_;
  const decltype(std::declval<Call>().words()) words_;
  const Dispatch& next_;
  Interception current_;
  std::conditional_t<Enqueues<Call>, Command, std::monostate> command_;
  cl_uint spare_count_ = 0;
  size_t spare_size_ = 0;
};

template <class Call>
[[gnu::noinline]] typename Call::Result check_and_forward(const Call& call, const Dispatch& next,
                                                          const Caller& caller) {
  if (has_given_up()) return call.forward(next);
  ensure_started(next);
  return static_cast<typename Call::Result>(Wrapper<Call>(call, next, caller).run());
}

template <class Call>
[[gnu::always_inline]] inline typename Call::Result intercept(const Call& call, const Dispatch& next,
                                                              const Caller& caller) {
  // Inside, it is clvet's own call, or one seen already: preloaded and layered at once, each arrives twice.
  if (this_thread.inside) return call.forward(next);
  if constexpr (std::same_as<Call, call::SetKernelArg>) {
    if (const std::optional<cl_int> status = set_argument_again(call, next, caller)) return *status;
  }
  return check_and_forward(call, next, caller);
}

}  // namespace clvet
