#include "checks/check.hpp"

namespace clvet::checks::blocking_in_callback {
namespace {

Finding& report(CallId call, Findings& out) {
  return out.add("{} blocks inside an event callback", name_of(call))
      .rule("a callback must not wait: the driver may need its thread to finish the work");
}

void on_wait(const Wait& wait, const State&, Findings& out) {
  if (!this_thread.in_event_callback) return;
  report(wait.frame.id, out).advise("enqueue without blocking and flush, or hand the work to a thread of your own");
}

template <class Call>
void on_build(const Call& call, const State&, Findings& out) {
  if (!this_thread.in_event_callback || call.pfn_notify != nullptr) return;
  report(Call::kId, out).advise("build beforehand, or pass a pfn_notify function so that the call need not wait");
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_wait);
  listener.on(on_build<call::BuildProgram>);
  listener.on(on_build<call::CompileProgram>);
  listener.on(on_build<call::LinkProgram>);
}

}  // namespace clvet::checks::blocking_in_callback
