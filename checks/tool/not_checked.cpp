#include "checks/check.hpp"

namespace clvet::checks::not_checked {
namespace {

void on_skipped(const Skipped& skipped, const State&, Findings& out) {
  Finding& finding = out.add("{} is not checked: {}", skipped.what, skipped.why).distinguish(skipped.what);
  finding.help = skipped.help;
  finding.call_stack = skipped.call_stack;
  if (skipped.kernel != nullptr) finding.kernel.emplace().name = *skipped.kernel;
}

/// The ordering model keeps a bounded number of unfinished uses of each storage.
void on_command(const Command& command, const State& state, Findings& out) {
  for (const Access& access : command.accesses) {
    const Use* dropped = access.storage().dropped.get();
    if (dropped == nullptr || !(dropped->writes || access.writes)) continue;
    if (state.order.precedes(dropped->position.tick, command.position)) continue;
    if (!dropped->region.hull().overlaps(access.region.hull())) continue;
    out.add("queue-hazard is not checked in full for {}: too many commands that use it are unfinished",
            access.memory->describe());
    return;
  }
}

template <class Call>
void on_interop(const Call&, const State&, Findings& out) {
  out.add("{} is not checked: clvet does not see what a graphics API does with shared objects", name_of(Call::kId));
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_skipped);
  listener.on_every(on_command);
  listener.on(on_interop<call::EnqueueAcquireGLObjects>);
  listener.on(on_interop<call::EnqueueAcquireEGLObjectsKHR>);
}

}  // namespace clvet::checks::not_checked
