// The way out for findings: folding of repeats, symbols, suppressions, the log and the terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/formats/log_format.hpp"
#include "layer/model/check_hooks.hpp"
#include "layer/model/events.hpp"
#include "layer/model/finding.hpp"

namespace clvet {

/// For observers, under the reporter's lock: a new finding has been logged.
struct FindingLogged {
  const FindingRecord& record;
};

/// Reports the findings and empties the list. Call it with no lock held.
void report(Findings& found);

/// Runs the checks of an event that arises outside a call's own inspection. Call it with no lock held.
template <class Event>
void check_and_report(const Event& event) {
  if (first_hook<Event> == nullptr) return;
  const Inside inside;
  Findings found;
  run_checks(event, *LockedState(), found);
  report(found);
}

/// Switches a check off, or on again, for the whole process. Findings made meanwhile count as suppressed.
void pause_check(const CheckInfo& check, bool paused);

/// Adds the counts of findings, and the use of suppressions.
void count_findings(SummaryRecord& summary);

/// Logs the final count of each finding that repeated.
void log_final_repeats();

/// In the child of a fork, which reports on its own.
void forget_findings();

}  // namespace clvet
