// This file defines the command's grammar. Help, the manual page and shell completion all come from it.
#pragma once

#include <string>
#include <vector>

namespace clvet::cli {

/// Carries out the command in these arguments, and returns its exit status. Throws Misuse.
int dispatch(std::vector<std::string> arguments);

}  // namespace clvet::cli
