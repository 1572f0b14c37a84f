#include "layer/report/report.hpp"

#include <tsl/robin_map.h>

#include <csignal>
#include <cstdlib>
#include <mutex>

#include "common/base/forever.hpp"
#include "common/base/hash.hpp"
#include "common/formats/catalog.hpp"
#include "common/formats/suppressions.hpp"
#include "layer/report/output.hpp"
#include "layer/report/symbols.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet {
namespace {

constexpr uint64_t kRepeatGrowth = 10;

/// All reports of one mistake.
struct Repeats {
  std::string key;
  bool suppressed = false;
  uint64_t count = 1;
  uint64_t logged = 1;
};

struct Reporter {
  ForkSafeMutex mutex{LockRank::log};
  tsl::robin_map<std::string, size_t> by_place;  // cheap to compute, but finer than the key
  tsl::robin_map<std::string, size_t> by_key;
  std::vector<Repeats> repeats;
  SummaryRecord counts;
  tsl::robin_map<const CheckInfo*, int> pauses;
};

Reporter& reporter() {
  static Forever<Reporter> instance;
  return *instance;
}

/// What tells two findings with one stack apart.
std::string identity_of(const Finding& finding) {
  std::string identity = fmt::format("{}\n{}\n{}", finding.check->id, name_of(finding.severity), finding.distinction);
  if (const auto& kernel = finding.kernel) {
    identity += fmt::format("{}:{}:{}", kernel->name, kernel->at.line, kernel->at.column);
  }
  return identity;
}

/// The same in every run of one build of the application.
std::string key_of(const Finding& finding, const FindingRecord& record) {
  std::string text = identity_of(finding) + record.call + record.region;
  for (const Frame& frame : record.stack) {
    text += frame.line != 0 ? fmt::format("\n{} {}:{}", frame.function, frame.file, frame.line)
                            : fmt::format("\n{}+{}", frame.module, frame.offset);
  }
  return fmt::format("{:016x}", content_hash(text));
}

std::string call_name(CallStack call_stack, const std::string& outside_call) {
  return outside_call.empty() ? std::string(name_of(call_stack.call)) : outside_call;
}

FindingRecord record_of(const Finding& finding) {
  std::vector<StackId> stacks{finding.call_stack->id};
  for (const Step& step : finding.related) stacks.push_back(step.call_stack.id);
  std::vector<std::vector<Frame>> frames = symbolize(stacks);

  FindingRecord record;
  record.id = finding.check->id;
  record.severity = finding.severity;
  record.message = finding.message;
  record.details = finding.details;
  record.help = finding.help;
  record.call = call_name(*finding.call_stack, finding.call);
  record.stack = std::move(frames[0]);
  record.kernel = finding.kernel;
  for (size_t index = 0; index < finding.related.size(); ++index) {
    const Step& step = finding.related[index];
    record.related.push_back({step.label, call_name(step.call_stack, step.call), std::move(frames[index + 1])});
  }
  record.extent = finding.extent;
  record.objects = finding.objects;
  record.region = region_name(finding.call_stack->region);
  record.key = key_of(finding, record);
  return record;
}

void log_repeats(Repeats& repeats) {
  if (repeats.suppressed || repeats.logged == repeats.count) return;
  repeats.logged = repeats.count;
  write_log(to_log_line(log_origin(), RepeatRecord{repeats.key, repeats.count}));
}

void count_repeat(Repeats& repeats) {
  if (++repeats.count >= repeats.logged * kRepeatGrowth) log_repeats(repeats);
}

bool suppress(const FindingRecord& record, SummaryRecord& counts) {
  const std::optional<size_t> entry = suppressions().match(record);
  if (!entry) return false;
  counts.suppressions.resize(suppressions().entries.size());
  ++counts.suppressions[*entry].hits;
  ++counts.suppressed;
  return true;
}

void log_and_print(const FindingRecord& record, SummaryRecord& counts) {
  if (record.severity == Severity::error) ++counts.errors;
  if (record.severity == Severity::warning) ++counts.warnings;
  if (record.severity == Severity::note) ++counts.notes;
  if (record.id == name_of(CheckId::not_checked)) ++counts.not_checked;
  write_log(to_log_line(log_origin(), record));
  notify_observers(FindingLogged{record});
  if (settings().quiet || (record.severity == Severity::note && !settings().notes)) return;
  print(render_text(record, prints_color()));
}

/// True for an error that is new.
bool report_one(const Finding& finding) {
  const CallStack call_stack = *finding.call_stack;
  std::string place =
      fmt::format("{} {} {} {}", call_stack.id, call_stack.region, name_of(call_stack.call), identity_of(finding));

  Reporter& all = reporter();
  const std::lock_guard lock(all.mutex);
  if (all.pauses[finding.check] > 0) {
    ++all.counts.suppressed;
    return false;
  }
  if (const auto seen = all.by_place.find(place); seen != all.by_place.end()) {
    count_repeat(all.repeats[seen->second]);
    return false;
  }
  const FindingRecord record = record_of(finding);
  const auto [entry, is_new] = all.by_key.emplace(record.key, all.repeats.size());
  all.by_place.emplace(std::move(place), entry->second);
  if (!is_new) {
    count_repeat(all.repeats[entry->second]);
    return false;
  }
  const bool suppressed = suppress(record, all.counts);
  all.repeats.push_back({record.key, suppressed});
  if (!suppressed) log_and_print(record, all.counts);
  return !suppressed && record.severity == Severity::error;
}

/// Leaks come by the dozen, and starting the symbolizer costs more than all else in a report.
void prepare_symbols_of(const Findings& found) {
  std::vector<StackId> stacks;
  for (const Finding& finding : found.list) {
    if (finding.call_stack) stacks.push_back(finding.call_stack->id);
  }
  const std::lock_guard lock(reporter().mutex);
  prepare_symbols(stacks);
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
  if (found.list.size() > 1) prepare_symbols_of(found);
  bool new_error = false;
  for (Finding& finding : found.list) {
    if (!finding.call_stack)
      finding.call_stack = frame != nullptr ? frame->call_stack() : capture_call_stack(CallId::none);
    if (frame != nullptr && finding.severity != Severity::note) frame->explained = true;
    new_error |= report_one(finding);
  }
  found.list.clear();
  if (new_error) stop_if_asked();
}

void pause_check(const CheckInfo& check, bool paused) {
  Reporter& all = reporter();
  const std::lock_guard lock(all.mutex);
  int& depth = all.pauses[&check];
  depth = std::max(0, depth + (paused ? 1 : -1));
}

void count_findings(SummaryRecord& summary) {
  Reporter& all = reporter();
  const std::lock_guard lock(all.mutex);
  summary.errors = all.counts.errors;
  summary.warnings = all.counts.warnings;
  summary.notes = all.counts.notes;
  summary.suppressed = all.counts.suppressed;
  summary.not_checked = all.counts.not_checked;
  const Suppressions& file = suppressions();
  for (size_t index = 0; index < file.entries.size(); ++index) {
    const uint64_t hits = index < all.counts.suppressions.size() ? all.counts.suppressions[index].hits : 0;
    summary.suppressions.push_back({file.path, file.entries[index].line, file.entries[index].reason, hits});
  }
}

void log_final_repeats() {
  Reporter& all = reporter();
  const std::lock_guard lock(all.mutex);
  for (Repeats& repeats : all.repeats) log_repeats(repeats);
}

void forget_findings() {
  Reporter& all = reporter();
  const std::lock_guard lock(all.mutex);
  all.by_place.clear();
  all.by_key.clear();
  all.repeats.clear();
  all.counts = {};
}

}  // namespace clvet
