// Works out what became of a process that wrote no summary.
#pragma once

#include <string>
#include <vector>

#include "cli/log/log.hpp"
#include "common/formats/recorder.hpp"

namespace clvet::cli {

/// A suspect is an earlier finding that may be the cause.
struct Suspect {
  std::string fingerprint;
  std::string reason;
};

struct Review {
  Process process;
  std::string ending;             // such as "died on SIGSEGV"
  std::string crash;              // the fingerprint of its crash or hang finding, if it has one
  std::vector<Suspect> suspects;  // the likeliest first
  /// This is symbolized, and cut down to the last calls of each thread and the last commands.
  Recording recording;

  bool is_running() const { return recording.end == Recording::End::running; }
};

/// The findings must still be in the order of the log. Adds to the log's problems.
std::vector<Review> review_unfinished(Log& log);

/// Reads the process's flight recorder, wherever it and its log have been moved to.
Recording recording_of(const Process& process);

/// Returns text such as "'./app' (pid 41) died on SIGSEGV".
std::string headline_of(const Review& review);

}  // namespace clvet::cli
