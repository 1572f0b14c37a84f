// Writes the records of one process, or of one test in it. Call these with no lock held.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "common/stored/results.hpp"
#include "layer/model/launch.hpp"

namespace clvet::results {

class ResultsFile {
 public:
  /// Returns the file for a call in this region, or null once nothing more can be recorded.
  static std::shared_ptr<ResultsFile> for_region(RegionId region);
  /// Ends the latest file.
  static void close_all();
  /// The child of a fork makes files of its own.
  static void forget_all();
  /// Returns how many bytes the next sample may take. Samples shrink as the process's files grow.
  static uint64_t sample_budget();

  uint64_t new_id() { return ++last_id_; }

  // Each writes its record when it is first needed.
  uint64_t id_of(CallStack call_stack);
  uint64_t id_of_kernel(const Launch& launch);

  /// Appends the records as one frame, with one write.
  void append(const stored::Encoder& records);

 private:
  bool create(const std::string& test);
  uint64_t id_of_text(const std::string& name, const std::string& text);
  template <class Key>
  std::pair<uint64_t, bool> look_up(std::map<Key, uint64_t>& ids, const Key& key);
  void write_end(bool is_full);
  void write_frame(const stored::Encoder& records);

  std::atomic<uint64_t> last_id_{0};
  std::string test_;
  std::string path_;
  uint64_t size_ = 0;
  bool is_broken_ = false;
  std::map<std::pair<StackId, CallId>, uint64_t> sites_;
  std::map<std::pair<const std::string*, uint64_t>, uint64_t> kernels_;  // by name, and by program and device
  std::map<uint64_t, uint64_t> texts_;                                   // by hash
};

}  // namespace clvet::results
