#include "layer/postmortem/watchdog/install.hpp"

#include "layer/postmortem/watchdog/launch_events.hpp"
#include "layer/postmortem/watchdog/long_waits.hpp"
#include "layer/postmortem/watchdog/monitor.hpp"
#include "layer/postmortem/watchdog/thread_owners.hpp"
#include "layer/postmortem/watchdog/waits.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::watchdog {
namespace {

template <class... Calls>
void observe_driver_setup() {
  (observe<Entering<Calls>>([](Entering<Calls>&) { before_driver_setup(); }), ...);
  (observe<Returned<Calls>>([](Returned<Calls>&) { after_driver_setup(); }), ...);
}

}  // namespace

void install() {
  observe_launches();
  observe_long_waits();
  if (!is_enabled(CheckId::event_deadlock)) return;
  observe(on_waiting);
  observe(on_call_left);
  observe<CallLeft>([](CallLeft&) { note_calling_thread(); });
  observe<Forked>([](Forked&) { forget_blocked_calls(); });
  observe<Forked>([](Forked&) { forget_thread_owners(); });
  observe_driver_setup<call::GetPlatformIDs, call::GetDeviceIDs, call::CreateContext, call::CreateContextFromType,
                       call::CreateCommandQueue, call::CreateCommandQueueWithProperties>();
}

}  // namespace clvet::watchdog
