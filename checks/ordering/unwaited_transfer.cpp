#include "checks/check.hpp"

namespace clvet::checks::unwaited_transfer {
namespace {

Finding& report(const Download& download, Findings& out) {
  return out.add("nothing waited for a non-blocking {}", name_of(download.call_stack.call))
      .at(download.call_stack)
      .rule("the data is there only once the command is complete; clFlush and releasing the queue do not wait")
      .advise("make the call blocking, or call clFinish or clWaitForEvents before using the data");
}

void on_abandoned(const AbandonedDownload& abandoned, const State& state, Findings& out) {
  if (state.unmodelled.ordering) return;
  report(abandoned.download, out).see(abandoned.queue.describe() + " released", abandoned.queue.released);
}

void on_exit(const ProcessExit&, const State& state, Findings& out) {
  for (const Download& download : state.downloads) {
    if (!state.order.is_complete(download.position.tick) && !state.unmodelled.ordering) report(download, out);
  }
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_abandoned);
  listener.on(on_exit);
}

}  // namespace clvet::checks::unwaited_transfer
