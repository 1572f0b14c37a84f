#include "checks/check.hpp"
#include "layer/model/events/postmortem.hpp"

namespace clvet::checks::event_deadlock {
namespace {

void on_deadlock(const Deadlock& deadlock, const State&, Findings& out) {
  const Gate& first = *deadlock.gates.front();
  Finding& finding = out.add("{} waits for ever: it depends on user event #{}, which nothing is left to set",
                             name_of(deadlock.call_stack.call), first.event_number);
  for (const auto& gate : deadlock.gates) finding.about({"event", gate->event_number}, gate->made);
  finding.at(deadlock.call_stack)
      .detail("{}", deadlock.released ? "a user event was released without being set"
                                      : "no other thread of the application can run, and no callback is due")
      .rule("a command that waits for a user event holds back all that is ordered after it")
      .advise("call clSetUserEventStatus before this call, or from another thread");
}

}  // namespace

void listen(Listener& listener) { listener.on(on_deadlock); }

}  // namespace clvet::checks::event_deadlock
