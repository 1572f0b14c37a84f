#include "checks/check.hpp"

namespace clvet::checks::unwaited_transfer {
namespace {

void on_exit(const ProcessExit&, const State& state, Findings& out) {
  for (const Download& download : state.downloads) {
    if (state.order.is_complete(download.position.tick) || state.unmodelled.ordering) continue;
    out.add("nothing waited for a non-blocking {}", name_of(download.site.call))
        .at(download.site)
        .rule("the data is there only once the command is complete; clFlush and releasing the queue do not wait")
        .advise("make the call blocking, or call clFinish or clWaitForEvents before using the data");
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_exit); }

}  // namespace clvet::checks::unwaited_transfer
