#include "layer/postmortem/crash/install.hpp"

#include "layer/postmortem/crash/crash.hpp"
#include "layer/postmortem/crash/death.hpp"
#include "layer/postmortem/crash/landmarks.hpp"
#include "layer/postmortem/crash/signals.hpp"
#include "layer/postmortem/crash/threads.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::crash {
namespace {

/// Drivers install handlers when they start and when they compile, and the application may have done so meanwhile.
template <class... Calls>
void take_lead_after() {
  (observe<Returned<Calls>>([](Returned<Calls>&) { take_lead(); }), ...);
}

void expect_stop(FindingLogged& event) {
  if (event.record.severity == Severity::error) stops_on_purpose = true;
}

}  // namespace

void install() {
  find_landmarks();
  collect_evidence();
  prepare_for_death();
  start_preparing_threads();
  take_lead();
  take_lead_after<call::GetPlatformIDs, call::GetDeviceIDs, call::CreateContext, call::CreateContextFromType,
                  call::BuildProgram, call::CompileProgram, call::LinkProgram, call::CreateKernel>();
  observe<CallEntered>([](CallEntered&) { provide_signal_stack(); });
  observe<Forked>([](Forked&) { prepare_for_death(); });
  observe<Exiting>([](Exiting&) { await_death_in_progress(); });
  if (settings().on_error == OnError::abort || settings().on_error == OnError::trap) {
    observe(expect_stop);
    observe<CallLeft>([](CallLeft&) { stops_on_purpose = false; });  // a debugger has let it go on
  }
}

}  // namespace clvet::crash
