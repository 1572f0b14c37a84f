// The command stands between a program and its caller, and neither must notice.
#pragma once

#include <string>
#include <vector>

namespace clvet::cli {

struct Ending {
  int pid = 0;
  bool started = true;  // otherwise `status` is the shell's 126 or 127, and the reason has been printed
  int status = 0;
  int signal = 0;  // that killed it
};

/// Runs the command with this process's environment and descriptors, passing signals on until it ends.
/// Afterwards this process no longer holds standard input and output.
Ending supervise(const std::vector<std::string>& command);

/// Dies by the signal, leaving no core file of its own.
[[noreturn]] void die_by(int signal);

}  // namespace clvet::cli
