#include "layer/report/tally.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "common/base/forever.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet {
namespace {

struct Tallies {
  ForkSafeMutex mutex{LockRank::leaf};
  std::map<std::string, KernelTally> by_name;
};

Tallies& tallies() {
  static Forever<Tallies> instance;
  return *instance;
}

LaunchCounts counts_of(const KernelTally& tally) {
  // Another thread can read a report before the launching thread has counted its twin.
  const uint64_t read = tally.reports_read;
  const uint64_t unread = std::max<uint64_t>(tally.twins, read) - read;
  return {
      .proven = tally.proven, .instrumented = read, .unchecked = tally.unchecked + unread, .refused = tally.refused};
}

}  // namespace

KernelTally& tally_of(const std::string& kernel_name) {
  const std::lock_guard lock(tallies().mutex);
  const auto [entry, is_new] = tallies().by_name.try_emplace(kernel_name);
  if (is_new) entry->second.name = kernel_name;
  return entry->second;
}

SummaryRecord current_summary() {
  SummaryRecord summary;
  count_findings(summary);
  summary.off = checks_off();
  {
    const LockedState lock;
    summary.calls = calls_seen;
  }
  const std::lock_guard lock(tallies().mutex);
  for (const auto& [name, tally] : tallies().by_name) {
    const LaunchCounts counts = counts_of(tally);
    if (counts.total() == 0) continue;
    if (!name.empty()) summary.kernels[name] = counts;
    summary.launches.proven += counts.proven;
    summary.launches.instrumented += counts.instrumented;
    summary.launches.unchecked += counts.unchecked;
    summary.launches.refused += counts.refused;
  }
  return summary;
}

void reset_tallies() {
  const LockedState state;
  calls_seen = 0;
  const std::lock_guard lock(tallies().mutex);
  for (auto& [name, tally] : tallies().by_name)
    tally.proven = tally.twins = tally.reports_read = tally.unchecked = tally.refused = 0;
}

}  // namespace clvet
