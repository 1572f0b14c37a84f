// The counts of calls and launches that the summary gives.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "common/formats/log_format.hpp"

namespace clvet {

/// The launches of all kernels with one name.
struct KernelTally {
  std::string name;
  std::atomic<uint64_t> proven{0};
  std::atomic<uint64_t> twins{0};
  std::atomic<uint64_t> reports_read{0};  // of those twins
  std::atomic<uint64_t> unchecked{0};
  std::atomic<uint64_t> refused{0};
};

/// It lives as long as the process.
KernelTally& tally_of(const std::string& kernel_name);

/// Guarded by the state's lock, which every call takes.
constinit inline uint64_t calls_seen = 0;

/// The summary as it stands now. Call it with no lock held.
SummaryRecord current_summary();

/// In the child of a fork, which counts on its own.
void reset_tallies();

}  // namespace clvet
