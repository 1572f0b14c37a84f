// Folds the repeats of a finding into a count.
#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <string>
#include <vector>

namespace clvet {

/// The count is logged each time it has grown tenfold, so a process that dies still leaves a rough one.
class RepeatTable {
 public:
  /// Counts a repeat and returns true if the raw identity is known.
  bool fold_by_raw_identity(const std::string& raw_identity);

  /// Counts a repeat and returns true if the key is known. Otherwise it starts a count for the key.
  bool fold_by_key(const std::string& key, const std::string& raw_identity);

  /// Keeps the repeats of a suppressed finding out of the log.
  void mute(const std::string& key);

  void log_final_counts();

 private:
  struct Entry {
    void count_repeat();
    void log_count();

    std::string key;
    bool muted = false;
    uint64_t count = 1;
    uint64_t logged = 1;
  };

  tsl::robin_map<std::string, size_t> by_raw_identity_;
  tsl::robin_map<std::string, size_t> by_key_;
  std::vector<Entry> entries_;
};

}  // namespace clvet
