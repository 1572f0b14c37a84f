// `clvet diff` names the first difference between two recorded runs, or between two runs that it makes itself.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/diff/comparison.hpp"
#include "cli/report/command.hpp"

namespace clvet::cli {

struct DiffRequest {
  std::vector<std::string> folders;
  std::vector<std::string> command;  // to run twice, in place of the folders
  double tolerance = kDefaultTolerance;
  std::optional<std::string> test;  // among those that pytest has recorded
  bool second_goes_on = false;      // the test is still running
  ReportRequest output;
};

/// Returns the exit status.
int diff(const DiffRequest& request);

}  // namespace clvet::cli
