// Runs clvet's private programs where the application cannot see them: it gets no SIGCHLD, and wait() finds no child.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace clvet {

struct ProcessLimits {
  unsigned seconds = 20;
  uint64_t memory = uint64_t{4} << 30;
};

enum class ProcessEnd : uint8_t { succeeded, failed, crashed, timed_out, not_started };

/// Runs a program from `input` to `output`, two descriptors, and waits for it. It is async-signal-safe.
ProcessEnd run_process(const char* path, char* const* environment, int input, int output, ProcessLimits limits);

struct ProcessResult {
  ProcessEnd end = ProcessEnd::not_started;
  std::string output;
};

/// Runs a program of the private folder, with no preloads.
ProcessResult run_private_program(std::string_view name, std::string_view input, ProcessLimits limits = {});

}  // namespace clvet
