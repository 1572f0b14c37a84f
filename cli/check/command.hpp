// `clvet check` runs the checks that need no device on files of OpenCL C.
#pragma once

#include <string>
#include <vector>

#include "cli/support/variables.hpp"

namespace clvet::cli {

struct CheckRequest {
  std::vector<std::string> files;
  std::vector<std::string> build_options;
  Variables options;  // as for `clvet run`
};

/// Returns the exit status.
int check_files(const CheckRequest& request);

}  // namespace clvet::cli
