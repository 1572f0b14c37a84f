#include "layer/entry/repeated_argument.hpp"

#include <cerrno>

#include "layer/entry/lifecycle.hpp"
#include "layer/model/check_hooks.hpp"
#include "layer/model/events.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"
#include "layer/report/tally.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/track/kernels.hpp"

namespace clvet {
namespace {

using call::SetKernelArg;

bool needs_every_step() {
  return first_observer<Entering<SetKernelArg>> != nullptr || first_observer<Forwarding<SetKernelArg>> != nullptr ||
         first_observer<Forwarded<SetKernelArg>> != nullptr || first_observer<Returned<SetKernelArg>> != nullptr;
}

bool passes_checks(const SetKernelArg& call, const std::optional<ArgumentHandle>& handle, const State& state) {
  Findings found;
  if (handle) run_checks(*handle, state, found);
  run_checks(call, state, found);
  return found.list.empty() && !found.refusal;
}

/// The value is recorded before the driver has it, which saves taking the lock again.
bool check_and_record(const SetKernelArg& call, CallFrame& frame) {
  const LockedState state;
  Kernel* kernel = state->find<Kernel>(call.kernel);
  if (kernel == nullptr || !track::can_set_again(*kernel, call)) return false;
  KernelArgument& argument = kernel->arguments[call.arg_index];
  if (!argument.passed_checks || !track::has_value(argument, call)) {
    const std::optional<ArgumentHandle> handle = track::handle_in_argument(*state, call);
    if (!track::is_like_present_value(argument, handle) || !passes_checks(call, handle, *state)) return false;
    track::replace_value(argument, call, handle);
  }
  track::note_set_again(argument, frame.caller_stack());

  ++calls_seen;
  notify_observers(ArgumentSetAgain{frame, *kernel, argument.object.get()});
  return true;
}

}  // namespace

std::optional<cl_int> set_argument_again(const SetKernelArg& call, const Dispatch& next, const Caller& caller) {
  if (!process_started.load(std::memory_order_acquire) || has_given_up() || needs_every_step()) return std::nullopt;
  const auto words = call.words();
  CallFrame frame(SetKernelArg::kId, words, next, caller);
  bool recorded = false;
  const int errno_before = errno;
  catch_exceptions([&] { recorded = check_and_record(call, frame); });
  errno = errno_before;
  if (!recorded) return std::nullopt;

  frame.status = call.forward(next);
  frame.result = to_word(frame.status);
  catch_exceptions([&] {
    if (frame.status != CL_SUCCESS) {
      track::set_opaque_argument(*LockedState(), call.kernel, call.arg_index);
      check_and_report(CallFailed{frame});
    }
    notify_observers(CallLeft{frame});
  });
  return frame.status;
}

}  // namespace clvet
