// Puts a pair of steps, and what sets them apart, into a finding.
#pragma once

#include <string>
#include <vector>

#include "cli/diff/recorded_run.hpp"
#include "common/formats/record.hpp"

namespace clvet::cli {

struct StepPair {
  const RecordedRun& run_a;
  const RecordedStep& a;
  const RecordedRun& run_b;
  const RecordedStep& b;
};

/// Returns "launch 3 of kernel 'blur'", or the name of a transfer's call.
std::string describe(const RecordedStep& step);

/// Starts a finding with the step's stack, range and arguments.
FindingRecord difference_at(const RecordedStep& step, std::string message);

/// Adds the call that set an argument or brought its data, if it is known.
void add_origin(FindingRecord& finding, const RecordedStep& step, const stored::Operand& operand, std::string label);

/// Points to the first line in which the sources of two launches differ. Returns false if there is none.
bool add_source_change(FindingRecord& finding, const StepPair& pair);

/// Adds what else sets two launches apart, such as their ranges, and the help that fits.
void add_circumstances(FindingRecord& finding, const StepPair& pair);

}  // namespace clvet::cli
