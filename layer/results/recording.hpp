// Records a command for --results.
//
// A launch's outputs are read after it. Its inputs are read before it, but only those that no launch has written, and
// only once for as long as they stay the same. So uploads get the type of the parameter that uses them.
#pragma once

#include <memory>
#include <vector>

#include "common/stored/results.hpp"
#include "layer/results/readback.hpp"
#include "layer/results/results_file.hpp"
#include "layer/results/typed_ranges.hpp"

namespace clvet::results {

/// Use it with no lock held.
class Recording {
 public:
  /// Returns null for a command that writes nothing on the device.
  static std::shared_ptr<Recording> start(const Command& command, Job& job);

  /// The driver has taken the command, with this local size if clvet chose one.
  void read_outputs(const Command& command, Job& job, std::span<const size_t> chosen_local);

  /// The job has ended.
  void write(bool command_succeeded);

 private:
  struct Reading {
    stored::Contents contents;
    const Readback* readback = nullptr;  // or else `value` holds the bytes
    std::string value;
    bool is_output = false;
  };

  void describe_launch(const Command& command);
  stored::Operand& operand_of(const Access& access);
  void read_input(const Command& command, const Access& access, Job& job);
  void add_reading(uint64_t id, const TypedRange& range, const Memory& memory, Job& job, bool is_output);

  std::shared_ptr<ResultsFile> file_;
  stored::Step step_;
  std::vector<Reading> readings_;
  std::vector<const Memory*> other_operands_;  // They follow the arguments.
  bool has_atomics_ = false;
};

}  // namespace clvet::results
