#include "layer/entry/interception.hpp"

#include <utility>

#include "layer/model/reference_calls.hpp"
#include "layer/report/deferred_findings.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"
#include "layer/report/tally.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/track/discovery.hpp"
#include "layer/track/handles.hpp"
#include "layer/track/lifetimes.hpp"
#include "layer/track/waits.hpp"

namespace clvet {

Interception::Interception(CallId id, std::span<const uint64_t> words, const Dispatch& next, const Caller& caller,
                           bool needs_whole_stack, const char* extension_name)
    : frame(id, words, next, caller) {
  frame.extension_name = extension_name;
  catch_exceptions([&] {
    if (needs_whole_stack) frame.call_stack();  // best done before any lock is taken
    notify_observers(CallEntered{frame});
  });
}

Interception::~Interception() {
  catch_exceptions([&] { notify_observers(CallLeft{frame}); });
}

bool Interception::adopt_foreign_handles(std::optional<LockedState>& state,
                                         const std::optional<ArgumentHandle>& argument) {
  std::vector<std::pair<const void*, ObjectType>> unknown;
  for (const HandleUse& use : handles_) {
    if (track::may_be_foreign(**state, use)) unknown.emplace_back(use.handle, use.argument->object);
  }
  if (argument && track::may_be_foreign(**state, argument->use)) {
    unknown.emplace_back(argument->use.handle, argument->expected);
  }
  if (unknown.empty()) return false;
  state.reset();
  for (const auto& [handle, type] : unknown) track::adopt_if_genuine(handle, type);
  state.emplace();
  return true;
}

void Interception::check_locked(CallSteps& steps, Findings& found, std::vector<std::shared_ptr<Object>>& destroyed) {
  std::optional<LockedState> lock(std::in_place);
  State& state = **lock;
  ++calls_seen;
  handles_.reserve(4);
  sound = track::resolve_handles(state, frame, handles_);
  std::optional<ArgumentHandle> argument = steps.argument_handle(state);
  // An adopted kernel may be what shows that the value is a handle, hence the second round.
  for (int round = 0; round < 2 && (!sound || (argument && !argument->use.sound())); ++round) {
    if (!adopt_foreign_handles(lock, argument)) break;
    sound = track::resolve_handles(state, frame, handles_);
    argument.reset();
    if (const auto again = steps.argument_handle(state)) argument.emplace(*again);
  }

  run_checks(HandlesUsed{frame, handles_}, state, found);
  notify_observers(HandlesUsed{frame, handles_});
  if (!sound) return;
  if (argument) {
    run_checks(*argument, state, found);
    notify_observers(*argument);
  }
  steps.inspect_call(state, found);
  if (!found.list.empty()) defer_gated_findings(found);
  if (!awaited.empty()) run_checks(Wait{frame, awaited}, state, found);
  if (found.refusal) return;
  if (is_retain(frame.id) || is_release(frame.id)) track::count_reference(frame, state, found, destroyed);
  steps.begin_call(state, found);
}

void Interception::check(CallSteps& steps) {
  Findings found;
  std::vector<std::shared_ptr<Object>> destroyed;
  check_locked(steps, found, destroyed);
  if (found.refusal) {
    frame.refused = true;
    frame.status = *found.refusal;
  }
  if (!found.list.empty()) report(found);
  for (const auto& object : destroyed) notify_observers(ObjectDestroyed{*object});
}

void Interception::note_failure() {
  track::note_failed_creation(frame);
  if (!frame.refused) check_and_report(CallFailed{frame});
}

void Interception::note_waited() {
  const bool waited = frame.status == CL_SUCCESS || frame.status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  if (waited && !awaited.empty()) track::complete(awaited);
}

}  // namespace clvet
