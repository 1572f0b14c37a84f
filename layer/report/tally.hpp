// This file counts calls and launches for the summary.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <string>

#include "common/formats/log_format.hpp"
#include "layer/model/finding.hpp"
#include "layer/model/unchecked.hpp"
#include "layer/runtime/reader_slots.hpp"

namespace clvet {

/// Says why launches needed a twin.
struct TwinReason {
  std::string text;
  ProgramText program;
  SourceSpan span;  // of the access, if one is to blame
};

/// Counts the launches of all kernels with one name.
struct KernelTally {
  std::string name;
  std::atomic<uint64_t> started{0};       // The state's lock guards this, and the next.
  std::atomic<uint64_t> proven_again{0};  // as repeats
  std::atomic<uint64_t> proven{0};
  std::atomic<uint64_t> twins{0};
  std::atomic<uint64_t> reports_read{0};  // of those twins
  std::atomic<uint64_t> unchecked{0};
  std::atomic<uint64_t> refused{0};

  /// These count the unchecked launches and the twins whose reports were lost.
  std::array<std::atomic<uint64_t>, Unchecked::kCauseCount> by_cause{};
  std::map<Unchecked::Cause, std::string> first_details;  // the tallies' lock guards this, and the next
  std::vector<TwinReason> twin_reasons;
  std::atomic<const void*> explained_verdict{nullptr};
  std::atomic<unsigned> explained_verdicts{0};

  std::atomic<int64_t> watched_until{0};  // The watchdog limits its own events by this.
};

/// Keeps the first few reasons that differ.
void add_twin_reason(KernelTally& tally, TwinReason reason);

void count_cause(KernelTally& tally, const Unchecked& reason);

/// The tally lives as long as the process.
KernelTally& tally_of(const std::string& kernel_name);

/// The state's lock, which every call takes, guards these counts. Threads that share it each have one for their
/// repeats.
struct CallCounts {
  struct alignas(kCacheLine) Repeats {
    uint64_t count = 0;
  };

  uint64_t repeated() const;
  uint64_t total() const { return checked_in_full + repeated(); }

  uint64_t checked_in_full = 0;
  std::array<Repeats, ReaderSlots::kCount> repeats;
};
constinit inline CallCounts calls_seen;

inline void count_repeated_call() { ++calls_seen.repeats[ReaderSlots::own_index()].count; }

/// Returns the summary as it stands now. Call it with no lock held.
SummaryRecord current_summary();

/// Logs the launches so far, for a test runner that has to sum up before its own process ends.
void log_progress();

/// The child of a fork calls this, because it counts on its own.
void reset_tallies();

}  // namespace clvet
