#include "layer/report/report.hpp"

#include <csignal>
#include <cstdlib>
#include <mutex>

#include <atomic>
#include "common/base/forever.hpp"
#include "common/formats/leak_list.hpp"
#include "layer/report/causes.hpp"
#include "layer/report/finding_counts.hpp"
#include "layer/report/finding_record.hpp"
#include "layer/report/launch_record.hpp"
#include "layer/report/log_file.hpp"
#include "layer/report/repeats.hpp"
#include "layer/report/suppression_file.hpp"
#include "layer/report/symbols.hpp"
#include "layer/report/terminal.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet {
namespace {

/// The symbolizer can take seconds, so it never runs under this lock: other threads go on counting their repeats.
struct Reporter {
  ForkSafeMutex mutex{LockRank::subsystem};
  RepeatTable repeats;
  FindingCounter counter;
  CauseTable causes;
};

constexpr unsigned kFollowOnsPrinted = 3;
constinit std::atomic<bool> is_dying{false};

Reporter& reporter() {
  static Forever<Reporter> instance;
  return *instance;
}

/// Returns true if the finding only had to be counted.
bool count_if_paused_or_repeated(const Finding& finding, const std::string& raw_identity) {
  Reporter& all = reporter();
  const std::lock_guard lock(all.mutex);
  if (!is_paused(*finding.check)) return all.repeats.fold_by_raw_identity(raw_identity);
  all.counter.count_paused();
  return true;
}

/// Returns true if the record was logged.
bool log_if_new(const Finding& finding, FindingRecord record, const std::string& raw_identity) {
  Reporter& all = reporter();
  const std::lock_guard lock(all.mutex);
  if (all.repeats.fold_by_key(record.key, raw_identity)) return false;
  if (apply_suppressions(suppressions(), record, [&](size_t entry) { all.counter.count_suppressed(entry); })) {
    all.repeats.mute(record.key);
    return false;
  }
  all.counter.count_reported(record);
  write_log(to_log_line(log_origin(), record));
  notify_observers(FindingLogged{record, finding.launch.get()});
  CauseTable::Cause* cause = record.follows.empty() ? nullptr : all.causes.cause_of(finding);
  if (cause == nullptr) {
    print_finding(record);
  } else if (++cause->follow_ons <= kFollowOnsPrinted) {
    print_follow_on(record, cause->id);
  }
  all.causes.add(finding, record);
  return true;
}

void find_cause(Finding& finding) {
  if (finding.severity == Severity::note) return;
  add_general_causes(finding);
  Reporter& all = reporter();
  const std::lock_guard lock(all.mutex);
  if (const CauseTable::Cause* cause = all.causes.cause_of(finding)) finding.follows = cause->key;
}

/// Returns true for an error that is new.
bool report_one(Finding& finding) {
  const std::string raw_identity = raw_identity_of(finding);
  if (count_if_paused_or_repeated(finding, raw_identity)) return false;
  find_cause(finding);
  if (finding.investigate && !is_dying) {
    finding.investigate(finding);
    std::ranges::stable_partition(finding.details,
                                  [](const std::string& detail) { return !detail.starts_with("rule: "); });
  }
  if (finding.is_tentative) return false;

  std::optional<LaunchRecord> launch;
  if (finding.launch) {
    const LockedState state;
    launch = record_of(*finding.launch);
  }
  // The symbolizer stays locked until the record is logged, which is what wait_for_new_findings relies on.
  Symbolizer symbolizer;
  FindingRecord record = record_of(finding, symbolizer);
  record.launch = std::move(launch);
  return log_if_new(finding, std::move(record), raw_identity) && finding.severity == Severity::error;
}

/// A summary must not miss a finding that another thread is still symbolizing.
void wait_for_new_findings() { const Symbolizer symbolizer; }

/// Leaks come by the dozen, and starting the symbolizer costs more than all else in a report.
void prepare_symbols_of(const Findings& found) {
  std::vector<StackId> stacks;
  for (const Finding& finding : found.list) {
    if (finding.call_stack && !finding.is_tentative) stacks.push_back(finding.call_stack->id);
  }
  if (!stacks.empty()) Symbolizer().prepare(stacks);
}

void stop_if_asked() {
  if (settings().on_error == OnError::abort) std::abort();
  if (settings().on_error == OnError::trap) std::raise(SIGTRAP);
}

}  // namespace

void report(Findings& found) {
  if (found.list.empty()) return;
  const Inside inside;
  CallFrame* frame = this_thread.frame;
  if (found.list.size() > 1) {
    prepare_symbols_of(found);
    std::ranges::stable_sort(found.list, {}, &Finding::rank);
  }
  bool new_error = false;
  for (Finding& finding : found.list) {
    if (!finding.call_stack)
      finding.call_stack = frame != nullptr ? frame->call_stack() : capture_call_stack(CallId::none);
    new_error |= report_one(finding);
    if (frame != nullptr && finding.severity != Severity::note && !finding.is_tentative) frame->explained = true;
  }
  found.list.clear();
  if (new_error) stop_if_asked();
}

void stop_investigating() { is_dying = true; }

void count_findings(SummaryRecord& summary) {
  wait_for_new_findings();
  Reporter& all = reporter();
  const std::lock_guard lock(all.mutex);
  all.counter.add_to(summary);
}

void log_final_repeats() {
  wait_for_new_findings();
  Reporter& all = reporter();
  const std::lock_guard lock(all.mutex);
  all.repeats.log_final_counts();
}

void forget_findings() {
  Reporter& all = reporter();
  const std::lock_guard lock(all.mutex);
  all.repeats = {};
  all.counter = {};
  all.causes = {};
}

}  // namespace clvet
