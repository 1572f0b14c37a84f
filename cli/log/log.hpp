// Reads one or more logs and merges them in bounded memory.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/formats/log_format.hpp"
#include "common/formats/recorder.hpp"

namespace clvet::cli {

struct Process {
  RecordOrigin origin;
  StartRecord start;
  std::string log;
  bool finished = false;  // it wrote its summary, or became another program
  std::optional<ExitRecord> exit;
};

/// This is one mistake, however many processes and regions made it.
struct MergedFinding {
  FindingRecord record;  // the first one seen
  uint64_t identity = 0;
  std::string fingerprint;  // unique in a log, and the same in later runs and after edits elsewhere
  uint64_t count = 0;
  uint64_t process_count = 0;
  std::vector<RecordOrigin> origins;  // the first few, like the regions
  std::vector<std::string> regions;
  std::vector<std::string> keys;  // that the processes gave it
  std::optional<uint64_t> cause;  // the identity of the finding that it follows from
  std::string folded_under;       // that finding's fingerprint, once fold_findings has found it among those shown
};

/// Says whether it is a crash or a hang.
bool ends_process(const FindingRecord& finding);

/// Puts the findings in the order to show them: errors first, and each follow-on right after its cause.
void fold_findings(std::vector<MergedFinding>& findings);

struct FindingCounts {
  uint64_t errors = 0;
  uint64_t warnings = 0;
  uint64_t notes = 0;
  uint64_t not_checked = 0;  // among the notes

  void add(const FindingRecord& finding);
  uint64_t total() const { return errors + warnings + notes; }
};

/// Only a log that was written with --trace has these.
struct TracedCall {
  RecordOrigin origin;
  RecordedCall call;
  size_t bytes = 0;  // in the log
};

struct Log {
  uint64_t records = 0;
  uint64_t process_count = 0;
  std::vector<Process> processes;  // in order of start; of very many, the finished ones are dropped
  std::vector<DeviceRecord> devices;
  std::vector<MergedFinding> findings;  // in order of first sighting
  FindingCounts omitted;                // those there was no room for
  std::deque<TracedCall> calls;         // the last of those that were asked for
  uint64_t calls_dropped = 0;
  SummaryRecord totals;               // the sum of the summaries
  std::vector<std::string> problems;  // what could not be read

  /// Returns the totals, with findings counted as they now stand in `findings` and `omitted`.
  SummaryRecord summary() const;
};

struct LogSource {
  std::string path;     // "-" is standard input
  uint64_t offset = 0;  // where to start
};

struct LogSelection {
  std::string run;  // when empty, the latest of each log
  bool all_runs = false;
  std::optional<int> rank;
  std::function<bool(FindingRecord&)> keeps;            // all findings when unset; it may shorten a list
  std::function<bool(const RecordedCall&)> keeps_call;  // no call when unset
};

/// Throws Misuse when a file cannot be opened. Damage within a file only adds to `problems`.
Log read_logs(const std::vector<LogSource>& sources, const LogSelection& selection);

/// Returns "rank 2 (pid 41)" or "pid 41".
std::string describe(const RecordOrigin& origin);
/// Returns "app --size 3", or "pid 41" when the log has no start record.
std::string command_of(const Process& process);
bool same_process(const RecordOrigin& left, const RecordOrigin& right);

}  // namespace clvet::cli
