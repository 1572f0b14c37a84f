// `clvet run` reads this log back to judge the run.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cli/log/log.hpp"

namespace clvet::cli {

class RunLog {
 public:
  /// `pattern` is the user's --log, or empty for the default log. Notes what the files already hold.
  RunLog(const std::string& pattern, RecordOrigin origin);

  /// This is the value for CLVET_LOG. It is absolute, since programs change their folder.
  const std::string& pattern() const { return pattern_; }

  /// Returns false for a pipe, a device, a full disk or a place that cannot be written.
  bool can_be_read_back() const;

  /// Returns the files that have grown since the run began.
  std::vector<LogSource> written() const;

  /// Leaves no folder behind when nothing was logged, and otherwise tells `clvet report` where the log is.
  void close() const;

 private:
  RecordOrigin origin_;
  bool is_default_;
  std::string pattern_;
  std::map<std::string, uint64_t> sizes_before_;
};

/// Appends to the process's log what the process could not say itself.
void log_exit(const Process& process, const ExitRecord& exit);

/// Returns the files of the run that logged last, wherever they are, or none.
std::vector<std::string> logs_of_last_run();

}  // namespace clvet::cli
