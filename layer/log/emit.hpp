// The way out for findings: folding of repeats, symbols, suppressions, the log and the terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "checks/check.hpp"
#include "clvet/log_format.hpp"
#include "layer/log/finding.hpp"

namespace clvet {

/// For observers, under the reporter's lock: a new finding has been logged.
struct Published {
  const FindingRecord& record;
};

/// Reports the findings and empties the list. Call it with no lock held.
void emit(Findings& found);

/// Runs the checks of an event that arises outside a call's own inspection. Call it with no lock held.
template <class Event>
void announce(const Event& event) {
  if (first_hook<Event> == nullptr) return;
  const Inside inside;
  Findings found;
  inspect(event, *LockedState(), found);
  emit(found);
}

/// Switches a check off, or on again, for the whole process. Findings made meanwhile count as suppressed.
void pause_check(const CheckInfo& check, bool paused);

/// Takes those that a user event holds out of `found`. Call it before unlocking the state that the checks saw.
void hold_doubts(Findings& found);

/// Asks each finding that is held back whether it is cleared. Call it just before a user event is set.
void review_doubts(const State& state);

/// A user event set to an error ends the commands behind it, so what they would have done never happens.
void drop_doubts_behind(const Gate& gate);

/// Moves those that no user event holds any longer to `found`. Call it with the state locked.
void release_doubts(Findings& found);

/// Adds the counts of findings, and the use of suppressions.
void count_findings(SummaryRecord& summary);

/// Logs the final count of each finding that repeated.
void log_final_repeats();

/// In the child of a fork, which reports on its own.
void forget_findings();

}  // namespace clvet
