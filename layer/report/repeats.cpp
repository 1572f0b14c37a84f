#include "layer/report/repeats.hpp"

#include "layer/report/log_file.hpp"

namespace clvet {

bool RepeatTable::fold_by_raw_identity(const std::string& raw_identity) {
  const auto seen = by_raw_identity_.find(raw_identity);
  if (seen == by_raw_identity_.end()) return false;
  entries_[seen->second].count_repeat();
  return true;
}

bool RepeatTable::fold_by_key(const std::string& key, const std::string& raw_identity) {
  const auto seen = by_key_.find(key);
  const bool is_known = seen != by_key_.end();
  const size_t index = is_known ? seen->second : entries_.size();
  if (is_known) {
    entries_[index].count_repeat();
  } else {
    entries_.push_back({.key = key});
    by_key_.emplace(key, index);
  }
  by_raw_identity_.emplace(raw_identity, index);
  return is_known;
}

void RepeatTable::mute(const std::string& key) { entries_[by_key_.at(key)].muted = true; }

void RepeatTable::log_final_counts() {
  for (Entry& entry : entries_) entry.log_count();
}

void RepeatTable::Entry::count_repeat() {
  constexpr uint64_t kGrowth = 10;
  if (++count >= logged * kGrowth) log_count();
}

void RepeatTable::Entry::log_count() {
  if (muted || logged == count) return;
  logged = count;
  write_log(to_log_line(log_origin(), RepeatRecord{key, count}));
}

}  // namespace clvet
