#include "layer/entry/repeated_calls.hpp"

#include "common/base/errno_kept.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/track/lifetimes.hpp"

namespace clvet {

void leave_failed_repeat(CallFrame& frame) {
  const ErrnoKept errno_kept;
  catch_exceptions([&] {
    track::note_failed_creation(frame);
    check_and_report(CallFailed{frame});
    notify_observers(CallLeft{frame});
  });
}

void forward_watched_repeat(call::EnqueueNDRangeKernel call, const Dispatch& next, CallFrame& frame,
                            launch::Repeat& repeat) {
  using Call = call::EnqueueNDRangeKernel;
  run_own_work([&] { notify_observers(Forwarding<Call>{call, frame, &repeat.command()}); });
  cl_int status = call.forward(next);
  read_outcome(call, status, frame);
  run_own_work([&] {
    notify_observers(Forwarded<Call>{call, status});
    repeat.end(status, status == CL_SUCCESS ? event_made_by(call) : nullptr);
    notify_observers(Returned<Call>{call, frame, status, &repeat.command()});
  });
}

}  // namespace clvet
