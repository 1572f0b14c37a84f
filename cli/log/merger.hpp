#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include <set>
#include "cli/log/log.hpp"

namespace clvet::cli {

/// Folds records into a Log. Everything it keeps has a limit, so a log of any size fits in memory.
class Merger {
 public:
  explicit Merger(const LogSelection& selection) : selection_(selection) {}

  void begin_file(const std::string& path) { path_ = path; }
  void add(const RecordOrigin& origin, StartRecord start, size_t bytes);
  void add(const RecordOrigin& origin, FindingRecord finding, size_t bytes);
  void add(const RecordOrigin& origin, const RepeatRecord& repeat);
  void add(const RecordOrigin& origin, const SummaryRecord& summary);
  void add(const RecordOrigin& origin, const ExitRecord& exit) { process_of(origin).process.exit = exit; }
  void add(const RecordOrigin& origin, RecordedCall call, size_t bytes);
  void add(const DeviceRecord& device);
  Log finish();

 private:
  struct KnownProcess {
    Process process;
    uint64_t serial = 0;
    size_t bytes = 0;
  };

  /// This ties the key that one process gave a finding to the merged finding.
  struct Sighting {
    size_t finding = 0;
    uint64_t count = 0;
  };

  KnownProcess& process_of(const RecordOrigin& origin);
  KnownProcess& add_process(const RecordOrigin& origin, StartRecord start, size_t bytes);
  void make_room_for_process();
  void make_room_for_sighting();
  bool take_room(const FindingRecord& finding, size_t bytes);
  void note_origin(MergedFinding& merged, const RecordOrigin& origin, uint64_t serial, const std::string& region);
  bool take_spare_room(size_t bytes);

  const LogSelection& selection_;
  std::string path_;
  Log log_;
  tsl::robin_map<uint64_t, KnownProcess> processes_;
  tsl::robin_map<uint64_t, Sighting> sightings_;
  tsl::robin_map<uint64_t, uint64_t> tallies_;  // how often a process has shown a place, or a finding
  tsl::robin_map<uint64_t, size_t> finding_indices_;
  std::map<std::string, std::pair<std::string, uint64_t>> off_;  // by id: the reason, and in how many processes
  std::map<std::pair<std::string, uint32_t>, SuppressionUse> suppressions_;
  std::set<uint64_t> unproven_;
  std::array<size_t, 4> finding_bytes_{};  // by severity, and crashes apart: a flood of notes must not hide an error
  size_t process_bytes_ = 0;
  size_t call_bytes_ = 0;
  size_t spare_bytes_ = 0;
  uint64_t summaries_ = 0;
  bool lost_detail_ = false;
};

}  // namespace clvet::cli
