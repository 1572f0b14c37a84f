// Every finding leaves through here. It is folded if it repeats, symbolized, matched against the suppressions, logged
// and printed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/formats/log_format.hpp"
#include "layer/model/check_hooks.hpp"
#include "layer/model/events.hpp"
#include "layer/model/finding.hpp"
#include "layer/report/pauses.hpp"

namespace clvet {

/// Observers hear this under the reporter's lock when a new finding has been logged.
struct FindingLogged {
  const FindingRecord& record;
  const Launch* launch;  // that it is about, if any
};

/// Reports the findings and empties the list. Call it with no lock held.
void report(Findings& found);

/// Runs the checks of an event that arises outside a call's own inspection. Call it with no lock held.
template <class Event>
void check_and_report(const Event& event) {
  if (!has_checks<Event>()) return;
  const Inside inside;
  Findings found;
  run_checks(event, *LockedState(), found);
  report(found);
}

/// Call it when the process is about to die, where there is no time for the helper. It is async-signal-safe.
void stop_investigating();

/// Adds the counts of findings, and the use of suppressions.
void count_findings(SummaryRecord& summary);

/// Logs the final count of each finding that repeated.
void log_final_repeats();

/// The child of a fork calls this, because it reports on its own.
void forget_findings();

}  // namespace clvet
