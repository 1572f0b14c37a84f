#pragma once

#include <string>
#include <vector>

#include "cli/support/variables.hpp"

namespace clvet::cli {

struct Captured {
  bool succeeded = false;
  std::string ending;  // such as "exit status 1" or "Segmentation fault"
  std::string output;
  std::string errors;
};

/// Runs a program with these changes to the environment. It gets SIGALRM when its time is up.
Captured capture(const std::vector<std::string>& command, const Variables& variables, unsigned seconds,
                 const std::string& input = "");

/// Puts a status from `waitpid` into words.
std::string ending_of(int status);

/// Replaces this process. Returns errno when it cannot.
int execute(std::vector<std::string> command);

}  // namespace clvet::cli
