// Saves launches for --capture and --capture-launch.
//
// A twin's finding comes only after its launch, when the inputs are gone. So with --capture the memory of every launch
// that is not proven is read beforehand, and thrown away unless a finding follows.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/stored/capture.hpp"
#include "layer/results/readback.hpp"

namespace clvet::results {

/// Use it with no lock held.
class Capturing {
 public:
  /// Returns null for a launch that will not be wanted.
  static std::shared_ptr<Capturing> start(const Command& command, Job& job);

  /// The driver has taken the launch.
  void read_outputs(const Command& command, Job& job);

  /// Writes the file if the launch is wanted. The job has ended.
  void finish();

 private:
  struct Reading {
    stored::Block block;
    const Readback* readback = nullptr;
    std::vector<ByteRange> unwritten;
  };

  void read_inputs(const Command& command, Job& job);
  bool is_wanted() const;
  void take_readings();
  void save();

  stored::Capture capture_;
  std::vector<const Memory*> objects_;  // as the capture numbers them
  std::vector<Reading> readings_;
  std::string refusal_;
  std::string path_;  // once it has been written
  bool has_unsaved_inputs_ = false;
  bool is_given_up_ = false;
};

void observe_findings_for_capture();

}  // namespace clvet::results
