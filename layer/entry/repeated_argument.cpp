#include "layer/entry/repeated_argument.hpp"

#include <cerrno>

#include "layer/entry/lifecycle.hpp"
#include "layer/model/check_hooks.hpp"
#include "layer/model/events.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/track/kernel_arguments.hpp"
#include "layer/track/refusals.hpp"

namespace clvet {
namespace {

using call::SetKernelArg;

bool needs_every_step() {
  return has_observers<Entering<SetKernelArg>>() || has_observers<Forwarding<SetKernelArg>>() ||
         has_observers<Forwarded<SetKernelArg>>() || has_observers<Returned<SetKernelArg>>();
}

bool passes_checks(const SetKernelArg& call, const std::optional<ArgumentHandle>& handle, const State& state) {
  Findings found;
  if (handle) run_checks(*handle, state, found);
  run_checks(call, state, found);
  return found.list.empty() && !track::refusal(call, state);
}

}  // namespace

std::optional<cl_int> set_argument_again(const SetKernelArg& call, const Dispatch& next, const Caller& caller) {
  if (!process_started.load(std::memory_order_acquire) || has_given_up() || needs_every_step()) return std::nullopt;
  const auto words = call.words();
  CallFrame frame(SetKernelArg::kId, words, next, caller);
  bool recorded = false;
  const int errno_before = errno;
  catch_exceptions([&] { recorded = track::record_repeated_argument(call, frame, passes_checks); });
  errno = errno_before;
  if (!recorded) return std::nullopt;

  assert_no_lock_held();
  frame.status = call.forward(next);
  frame.result = to_word(frame.status);
  catch_exceptions([&] {
    if (frame.status != CL_SUCCESS) {
      track::set_opaque_argument(call.kernel, call.arg_index);
      check_and_report(CallFailed{frame});
    }
    notify_observers(CallLeft{frame});
  });
  return frame.status;
}

}  // namespace clvet
