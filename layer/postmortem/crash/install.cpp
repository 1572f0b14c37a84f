#include "layer/postmortem/crash/install.hpp"

#include "layer/postmortem/crash/death.hpp"
#include "layer/postmortem/crash/evidence.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/quirks.hpp"
#include "layer/runtime/resolved_addresses.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/runtime/signal_chain.hpp"
#include "layer/runtime/signal_stack.hpp"

namespace clvet::crash {
namespace {

/// This also gets in front of handlers that the application has installed meanwhile.
template <class... Calls>
void reinstall_handlers_after() {
  if (!quirks::kInstallsSignalHandlers) return;
  (observe<Returned<Calls>>([](Returned<Calls>&) { signals::reinstall_handlers(); }), ...);
}

}  // namespace

void install() {
  resolve_addresses();
  collect_evidence();
  prepare_for_death();
  signals::enable_signal_stacks();
  signals::start_chaining({.before_handler = remember_handled_signal, .before_death = report_death});
  reinstall_handlers_after<call::GetPlatformIDs, call::GetDeviceIDs, call::CreateContext, call::CreateContextFromType,
                           call::BuildProgram, call::CompileProgram, call::LinkProgram>();
  // Some libraries make a kernel for each launch, and the preload sees the application's own handlers come anyway.
  if (!is_preloaded()) reinstall_handlers_after<call::CreateKernel>();
  observe<CallEntered>([](CallEntered&) { signals::provide_signal_stack(); });
  observe<Forked>([](Forked&) { prepare_for_death(); });
  observe<Exiting>([](Exiting&) { await_death_in_progress(); });
  if (settings().on_error == OnError::abort || settings().on_error == OnError::trap) {
    observe(expect_stop);
    observe<CallLeft>([](CallLeft&) { stops_on_purpose = false; });  // A debugger has let it go on.
  }
}

}  // namespace clvet::crash
