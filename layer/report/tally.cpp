#include "layer/report/tally.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "common/base/forever.hpp"
#include "layer/report/log_file.hpp"
#include "layer/report/report.hpp"
#include "layer/report/source_finder.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet {
namespace {

constexpr size_t kMostReasonsPerKernel = 8;
constexpr size_t kMostReasons = 1000;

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
  return {.proven = tally.proven + tally.proven_again,
          .instrumented = read,
          .unchecked = tally.unchecked + unread,
          .refused = tally.refused};
}

void add_causes(const KernelTally& tally, uint64_t unchecked, SummaryRecord& summary) {
  for (size_t index = 0; index < Unchecked::kCauseCount && unchecked > 0; ++index) {
    Unchecked reason{static_cast<Unchecked::Cause>(index)};
    // What has no other cause is a twin whose report did not cover every access.
    const bool takes_rest = reason.cause == Unchecked::Cause::partly_checked;
    const uint64_t launches = takes_rest ? unchecked : std::min<uint64_t>(tally.by_cause[index], unchecked);
    if (launches == 0) continue;
    unchecked -= launches;
    if (tally.first_details.contains(reason.cause)) reason.detail = tally.first_details.at(reason.cause);
    if (summary.unproven.size() < kMostReasons) summary.unproven.push_back({tally.name, "unchecked", reason.text()});
    add_unchecked(summary.unchecked, {.cause = std::string(reason.id()),
                                      .reason = reason.text(),
                                      .advice = std::string(reason.advice()),
                                      .launches = launches,
                                      .kernels = {tally.name}});
  }
}

}  // namespace

uint64_t CallCounts::repeated() const {
  uint64_t sum = 0;
  for (const Repeats& each : repeats) sum += each.count;
  return sum;
}

void count_cause(KernelTally& tally, const Unchecked& reason) {
  const bool is_first = tally.by_cause[static_cast<size_t>(reason.cause)]++ == 0;
  if (!is_first || reason.detail.empty()) return;
  const std::lock_guard lock(tallies().mutex);
  tally.first_details[reason.cause] = reason.detail;
}

void add_twin_reason(KernelTally& tally, TwinReason reason) {
  const std::lock_guard lock(tallies().mutex);
  const bool is_known = std::ranges::any_of(tally.twin_reasons, [&](const TwinReason& known) {
    return known.text == reason.text && known.span.line == reason.span.line && known.span.column == reason.span.column;
  });
  if (!is_known && tally.twin_reasons.size() < kMostReasonsPerKernel) tally.twin_reasons.push_back(std::move(reason));
}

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
    summary.calls = calls_seen.total();
    summary.repeated_calls = calls_seen.repeated();
  }
  std::vector<std::pair<std::string, TwinReason>> twin_reasons;
  std::unique_lock lock(tallies().mutex);
  for (const auto& [name, tally] : tallies().by_name) {
    const LaunchCounts counts = counts_of(tally);
    if (counts.total() == 0) continue;
    if (!name.empty()) summary.kernels[name] = counts;
    summary.launches.proven += counts.proven;
    summary.launches.instrumented += counts.instrumented;
    summary.launches.unchecked += counts.unchecked;
    summary.launches.refused += counts.refused;
    add_causes(tally, counts.unchecked, summary);
    for (const TwinReason& reason : tally.twin_reasons) {
      if (twin_reasons.size() < kMostReasons) twin_reasons.emplace_back(name, reason);
    }
  }
  lock.unlock();

  const Inside inside;
  SourceFinder finder(nullptr);
  for (const auto& [kernel, reason] : twin_reasons) {
    const KernelLine at = reason.span.line != 0 ? finder.line_of(reason.program, reason.span) : KernelLine();
    summary.unproven.push_back({kernel, "instrumented", reason.text, at});
  }
  return summary;
}

void log_progress() {
  const SummaryRecord summary = current_summary();
  write_log(to_log_line(log_origin(), ProgressRecord{summary.launches, summary.unchecked, summary.suppressed}));
}

void reset_tallies() {
  const LockedState state;
  calls_seen = {};
  const std::lock_guard lock(tallies().mutex);
  for (auto& [name, tally] : tallies().by_name) {
    tally.started = tally.proven = tally.proven_again = tally.twins = tally.reports_read = tally.unchecked =
        tally.refused = 0;
    for (std::atomic<uint64_t>& count : tally.by_cause) count = 0;
  }
}

}  // namespace clvet
