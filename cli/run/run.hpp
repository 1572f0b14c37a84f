// `clvet run` runs a program under the layer and judges the run.
#pragma once

#include <string>
#include <vector>

#include "cli/support/variables.hpp"

namespace clvet::cli {

struct RunRequest {
  Variables options;  // the flags, as the variables they stand for
  std::vector<std::string> command;
  std::string report;  // a file to write afterwards
};

/// Returns the exit status, unless the program was killed: then this process dies the same way.
int run(const RunRequest& request);

}  // namespace clvet::cli
