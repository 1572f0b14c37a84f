// This file declares the records of the JSON Lines log, and their writer. log_schema.hpp lists the fields of each.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/record.hpp"

namespace clvet {

class JsonWriter;

/// This rises only when a reader of the previous format would misread a record.
inline constexpr int kLogFormat = 1;

/// Identifies the process that wrote a record.
struct RecordOrigin {
  std::string run;
  int pid = 0;
  std::string host;
  std::optional<int> rank;  // under an MPI launcher
};

struct StartRecord {
  std::vector<std::string> argv;
  Mode mode = Mode::standard;
  std::vector<std::string> via;  // "preload", "layer", "shim"
  std::string cwd;
  std::string time;      // from current_time()
  std::string recorder;  // the flight recorder's file; empty when there is none
  uint64_t format = kLogFormat;
};

struct RepeatRecord {
  std::string key;
  uint64_t count = 0;  // so far, the first one included
};

struct DeviceRecord {
  std::string name;
  std::string platform;
  std::string version;
  std::string driver;
};

/// Names a check that did not run in this process.
struct CheckOff {
  std::string id;
  std::string reason;  // such as "needs --mode deep"; checks with the same reason are shown together
};

/// Counts how often one entry of a suppression file matched.
struct SuppressionUse {
  std::string file;
  uint32_t line = 0;
  std::string reason;
  uint64_t hits = 0;
};

/// Counts the launches that were left unchecked for one reason.
struct UncheckedLaunches {
  std::string cause;  // an id, such as "binary-without-source"
  std::string reason;
  std::string advice;
  uint64_t launches = 0;
  std::vector<std::string> kernels;  // the first few
};

/// Says why some launches of a kernel were not proven.
struct UnprovenReason {
  std::string kernel;
  std::string outcome;  // "instrumented" or "unchecked"
  std::string reason;
  KernelLine at;  // the access, if one is to blame
};

/// Gives the launches so far of a process that still runs. Its summary counts them again.
struct ProgressRecord {
  LaunchCounts launches;
  std::vector<UncheckedLaunches> unchecked;
  uint64_t suppressed = 0;
};

struct SummaryRecord {
  uint64_t calls = 0;
  uint64_t repeated_calls = 0;  // those of `calls` that did not need every check again
  uint64_t errors = 0;          // distinct findings, like the next three
  uint64_t warnings = 0;
  uint64_t notes = 0;
  uint64_t suppressed = 0;
  uint64_t not_checked = 0;  // `not-checked` notes
  uint64_t follow_ons = 0;   // the errors and warnings that follow from another
  LaunchCounts launches;
  std::map<std::string, LaunchCounts> kernels;  // by name
  std::vector<UncheckedLaunches> unchecked;
  std::vector<UnprovenReason> unproven;
  std::vector<CheckOff> off;
  std::vector<SuppressionUse> suppressions;
};

/// `clvet run` writes this for a program that wrote no summary.
struct ExitRecord {
  int status = 0;
  int signal = 0;  // that killed it
};

/// Adds launches to the entry that has their reason, and keeps the entry with the most launches first. The list is
/// bounded: once it is long, a new reason joins one entry for all further reasons of its cause.
void add_unchecked(std::vector<UncheckedLaunches>& list, UncheckedLaunches more);

/// Returns the time in UTC, as "2025-01-31T23:59:59.123Z".
std::string current_time();

// Each gives one line of valid UTF-8 that ends in a newline, whatever bytes the record holds.
std::string to_log_line(const RecordOrigin& origin, const StartRecord& start);
std::string to_log_line(const RecordOrigin& origin, const FindingRecord& finding);
std::string to_log_line(const RecordOrigin& origin, const RepeatRecord& repeat);
std::string to_log_line(const RecordOrigin& origin, const DeviceRecord& device);
std::string to_log_line(const RecordOrigin& origin, const ProgressRecord& progress);
std::string to_log_line(const RecordOrigin& origin, const SummaryRecord& summary);
std::string to_log_line(const RecordOrigin& origin, const ExitRecord& exit);

/// Writes the fields of a start, finding, device or summary record into the object that `json` has open.
template <class Record>
void write_log_fields(JsonWriter& json, const Record& record, std::span<const std::string_view> left_out);

/// Returns the checks of each reason as "a, b, c".
std::map<std::string, std::string> checks_by_reason(const std::vector<CheckOff>& off);

/// Returns "3 unchecked launches of 'a', 'b': REASON".
std::string headline_of(const UncheckedLaunches& unchecked);

/// Returns the lines that count a run's launches, and say why some are unchecked and what to do.
std::string render_launches(const SummaryRecord& summary, bool color);

/// Returns a line for each reason why checks are off. The closing lines leave out what the user's own options imply.
std::string render_checks_off(const SummaryRecord& summary, bool by_options, bool color);

/// Returns the closing lines of a run as a terminal shows them, ending in a newline.
std::string render_summary(const SummaryRecord& summary, bool color);

}  // namespace clvet
