// Reads a folder that --results has filled.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/stored/results.hpp"

namespace clvet::cli {

/// A step of one of a run's processes.
struct RecordedStep {
  const stored::KernelBuild& kernel() const { return process->kernels.at(step->kernel); }
  const stored::CallSite& site() const { return process->sites.at(step->site); }
  /// Returns the name of the kernel, or of the transfer's call.
  const std::string& name() const { return step->kernel != 0 ? kernel().name : site().call; }

  const stored::Results* process = nullptr;
  const stored::Step* step = nullptr;
  size_t index = 0;  // among the run's launches, or among its transfers
};

struct RecordedRun {
  RecordedRun(std::string label, std::vector<std::unique_ptr<stored::Results>> processes);

  std::string label;
  std::vector<std::unique_ptr<stored::Results>> processes;  // by rank, and then by their start
  std::vector<RecordedStep> launches;
  std::vector<RecordedStep> unused_transfers;  // They bring data that no launch uses.
  bool is_concurrent = false;                  // It has several queues, threads or processes.
};

/// Returns the folder's files by the start of their names, which stands for a test or for a whole run. Throws Misuse.
std::map<std::string, std::vector<std::string>> results_in(const std::string& folder,
                                                           const std::optional<std::string>& test);

/// Throws Misuse.
RecordedRun read_run(const std::vector<std::string>& files, std::string label);

}  // namespace clvet::cli
