#include "layer/entry/common_steps.hpp"

#include "layer/model/check_hooks.hpp"
#include "layer/model/reference_calls.hpp"
#include "layer/report/deferred_findings.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"
#include "layer/report/tally.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/track/discovery.hpp"
#include "layer/track/handles.hpp"
#include "layer/track/lifetimes.hpp"
#include "layer/track/refusals.hpp"
#include "layer/track/waits.hpp"

namespace clvet {

CommonSteps::CommonSteps(CallFrame& call_frame, bool needs_whole_stack) : frame(call_frame) {
  if (this_thread.number == 0) number_new_thread();
  catch_exceptions([&] {
    // Unwinding is slow, so it is best done before any lock is taken.
    if (needs_whole_stack) frame.call_stack();
    notify_observers(CallEntered{frame});
  });
}

CommonSteps::~CommonSteps() {
  catch_exceptions([&] { notify_observers(CallLeft{frame}); });
}

void CommonSteps::classify_handles(const State& state) {
  sound_ = track::resolve_handles(state, frame, handles_);
  handle_epoch_ = state.handle_epoch();
}

bool CommonSteps::resolve_handles(std::optional<LockedState>& lock) {
  const State& state = **lock;
  ++calls_seen.checked_in_full;
  handles_.reserve(4);
  classify_handles(state);
  if (sound_) return true;

  std::vector<HandleUse> unknown;
  for (const HandleUse& use : handles_) {
    if (track::may_be_foreign(state, use)) unknown.push_back(use);
  }
  if (unknown.empty()) return false;
  lock.reset();
  for (const HandleUse& use : unknown) track::adopt_if_genuine(use.handle, use.argument->object);
  lock.emplace();
  classify_handles(state);
  return sound_;
}

bool CommonSteps::relock(std::optional<LockedState>& lock) {
  const State& state = *lock.emplace();
  if (!sound_ || state.handle_epoch() != handle_epoch_) classify_handles(state);
  return sound_;
}

bool CommonSteps::adopt(const HandleUse& use, ObjectType type, std::optional<LockedState>& lock) {
  if (!track::may_be_foreign(**lock, use)) return false;
  lock.reset();
  track::adopt_if_genuine(use.handle, type);
  relock(lock);
  return true;
}

void CommonSteps::check_handles(const State& state) {
  if (!sound_ || is_release(frame.id)) refuse(track::refusal_of_handles(frame.id, handles_));
  run_checks(HandlesUsed{frame, handles_}, state, aftermath.found);
  notify_observers(HandlesUsed{frame, handles_});
}

void CommonSteps::check_argument_handle(const ArgumentHandle& argument, const State& state) {
  refuse(track::refusal_of_argument(argument));
  run_checks(argument, state, aftermath.found);
  notify_observers(argument);
}

void CommonSteps::refuse(std::optional<cl_int> status) {
  if (!status || frame.refused) return;
  frame.refused = true;
  frame.status = *status;
}

bool CommonSteps::finish_checks(const State& state) {
  Findings& found = aftermath.found;
  frame.passed_checks = found.list.empty() && !frame.refused;
  if (!found.list.empty()) {
    refuse(found.refusal());
    defer_gated_findings(found);
  }
  if (!awaited.empty()) run_checks(Wait{frame, awaited}, state, found);
  return !frame.refused;
}

void CommonSteps::report_findings() {
  if (!aftermath.found.list.empty()) report(aftermath.found);
  for (const auto& object : aftermath.destroyed) notify_observers(ObjectDestroyed{*object});
  aftermath.destroyed.clear();
}

void CommonSteps::note_failure() {
  track::note_failed_creation(frame);
  if (!frame.refused) check_and_report(CallFailed{frame});
}

void CommonSteps::note_waited() {
  const bool waited = frame.status == CL_SUCCESS || frame.status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  if (waited && !awaited.empty()) track::complete(awaited);
}

}  // namespace clvet
