#include "layer/report/count_launch.hpp"

#include "layer/report/report.hpp"
#include "layer/report/tally.hpp"

namespace clvet {

void count_launch(const Launch& launch, const LaunchOutcome& outcome) {
  KernelTally& tally = *launch.kernel->tally;
  if (std::holds_alternative<outcome::Proven>(outcome)) {
    ++tally.proven;
  } else if (std::holds_alternative<outcome::Refused>(outcome)) {
    ++tally.refused;
  } else if (std::holds_alternative<outcome::TwinEnqueued>(outcome)) {
    ++tally.twins;
  } else {
    ++tally.unchecked;
    note_unchecked(launch, std::get<Unchecked>(outcome));
  }
}

void count_refused_launch(const std::optional<Launch>& launch) {
  ++(launch ? *launch->kernel->tally : tally_of("")).refused;
}

void count_report_read(const Launch& launch) { ++launch.kernel->tally->reports_read; }

void note_unchecked(const Launch& launch, const Unchecked& reason) {
  count_cause(*launch.kernel->tally, reason);
  if (reason.is_users_choice()) return;
  const std::string* name = launch.kernel->name;
  check_and_report(Skipped{.what = "kernel '" + *name + "'",
                           .why = reason.text(),
                           .help = std::string(reason.advice()),
                           .call_stack = launch.call_stack,
                           .kernel = name});
}

}  // namespace clvet
