// A finding about a command behind a user event is deferred until the event is set, because the host can still order
// things by waiting first. The caller of these functions holds the state's lock.
#pragma once

#include "layer/model/finding.hpp"

namespace clvet {

/// Takes the findings that a user event holds back out of `found`. Call it before unlocking the state that the checks
/// saw.
void defer_gated_findings(Findings& found);

/// Drops the deferred findings that the host has since made untrue. Call it just before a user event is set.
void review_deferred_findings(const State& state);

/// A user event that is set to an error ends the commands behind it, so what they would have done never happens.
void drop_findings_behind_failed_gates();

/// Moves the findings that no user event holds back any longer to `found`.
void release_deferred_findings(Findings& found);

}  // namespace clvet
