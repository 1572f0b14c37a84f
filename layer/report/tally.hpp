// This file counts calls and launches for the summary.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "common/formats/log_format.hpp"

namespace clvet {

/// Counts the launches of all kernels with one name.
struct KernelTally {
  std::string name;
  std::atomic<uint64_t> proven{0};
  std::atomic<uint64_t> twins{0};
  std::atomic<uint64_t> reports_read{0};  // of those twins
  std::atomic<uint64_t> unchecked{0};
  std::atomic<uint64_t> refused{0};
};

/// The tally lives as long as the process.
KernelTally& tally_of(const std::string& kernel_name);

/// The state's lock, which every call takes, guards this count.
constinit inline uint64_t calls_seen = 0;

/// Returns the summary as it stands now. Call it with no lock held.
SummaryRecord current_summary();

/// The child of a fork calls this, because it counts on its own.
void reset_tallies();

}  // namespace clvet
