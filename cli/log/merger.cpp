#include "cli/log/merger.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/log/identity.hpp"
#include "common/base/text.hpp"
#include "common/formats/catalog.hpp"

namespace clvet::cli {
namespace {

// The limits count the bytes that a record has in the log, and a fixed cost for keeping it.
constexpr size_t kBytesPerSeverity = 4 << 20;
constexpr size_t kBytesOfProcesses = 8 << 20;
constexpr size_t kBytesOfCalls = 4 << 20;
constexpr size_t kSpareBytes = 16 << 20;
constexpr size_t kCostOfRecord = 400;
constexpr size_t kCostOfEntry = 128;
constexpr size_t kMaxSightings = 250'000;
constexpr size_t kMaxListed = 64;

uint64_t hash_of_process(const RecordOrigin& origin) {
  return hash_with(hash_with(hash_with(0, origin.run), origin.host), origin.pid);
}

void add_launches(LaunchCounts& sum, const LaunchCounts& more) {
  sum.proven += more.proven;
  sum.instrumented += more.instrumented;
  sum.unchecked += more.unchecked;
  sum.refused += more.refused;
}

/// Findings of one kind are numbered from the top of their file, which does not depend on who logged first.
void add_fingerprints(std::vector<MergedFinding>& findings) {
  std::map<uint64_t, std::vector<MergedFinding*>> by_kind;
  for (MergedFinding& finding : findings) by_kind[hash_of_kind(finding.record)].push_back(&finding);
  for (auto& [kind, alike] : by_kind) {
    std::ranges::sort(alike, {}, [](const MergedFinding* finding) {
      const FindingRecord& record = finding->record;
      return std::tuple(record.stack.empty() ? 0 : own_frames(record.stack).front()->line,
                        record.kernel ? record.kernel->at.line : 0, finding->identity);
    });
    for (size_t index = 0; index < alike.size(); ++index)
      alike[index]->fingerprint = fmt::format("{:016x}:{}", kind, index + 1);
  }
}

}  // namespace

Merger::KnownProcess& Merger::process_of(const RecordOrigin& origin) {
  const auto found = processes_.find(hash_of_process(origin));
  return found != processes_.end() ? found.value() : add_process(origin, {}, origin.run.size() + origin.host.size());
}

// A second start under one pid is an exec, so the first program does not count as having died.
Merger::KnownProcess& Merger::add_process(const RecordOrigin& origin, StartRecord start, size_t bytes) {
  make_room_for_process();
  KnownProcess& known = processes_[hash_of_process(origin)];
  process_bytes_ -= known.bytes;
  known = {{origin, std::move(start), path_}, ++log_.process_count, bytes + path_.size() + kCostOfRecord};
  process_bytes_ += known.bytes;
  return known;
}

void Merger::make_room_for_process() {
  if (process_bytes_ < kBytesOfProcesses) return;
  for (auto entry = processes_.begin(); entry != processes_.end();) {
    const bool finished = entry->second.process.finished;
    if (finished) process_bytes_ -= entry->second.bytes;
    entry = finished ? processes_.erase(entry) : std::next(entry);
  }
  if (process_bytes_ < kBytesOfProcesses / 2) return;
  processes_.clear();
  process_bytes_ = 0;
  lost_detail_ = true;
}

void Merger::make_room_for_sighting() {
  if (sightings_.size() < kMaxSightings && tallies_.size() < kMaxSightings) return;
  sightings_.clear();
  tallies_.clear();
  lost_detail_ = true;
}

bool Merger::take_room(const FindingRecord& finding, size_t bytes) {
  size_t& used = ends_process(finding) ? finding_bytes_.back() : finding_bytes_[static_cast<size_t>(finding.severity)];
  if (used >= kBytesPerSeverity) return false;
  used += bytes + kCostOfRecord;
  return true;
}

bool Merger::take_spare_room(size_t bytes) {
  const bool fits = spare_bytes_ + bytes + kCostOfEntry <= kSpareBytes;
  if (fits) spare_bytes_ += bytes + kCostOfEntry;
  lost_detail_ = lost_detail_ || !fits;
  return fits;
}

void Merger::add(const RecordOrigin& origin, StartRecord start, size_t bytes) {
  add_process(origin, std::move(start), bytes);
}

void Merger::add(const RecordOrigin& origin, FindingRecord finding, size_t bytes) {
  const uint64_t serial = process_of(origin).serial;
  if (selection_.keeps && !selection_.keeps(finding)) return;
  const uint64_t key = hash_with(serial, finding.key);
  if (const auto seen = sightings_.find(key); !finding.key.empty() && seen != sightings_.end()) {
    if (log_.findings[seen->second.finding].record.id == finding.id) {
      add(origin, RepeatRecord{finding.key, seen->second.count + 1});
      return;
    }
  }

  // One process can have several findings at one place. They stay apart, and merge with other processes' by position.
  make_room_for_sighting();
  const uint64_t place = hash_of_place(finding);
  const uint64_t tally = hash_with(hash_with(place, serial), finding.region);
  const auto earlier = tallies_.find(tally);
  const uint64_t identity = hash_with(place, earlier == tallies_.end() ? 0 : earlier->second);
  const std::string region = finding.region;
  const std::string given_key = finding.key;
  if (!finding_indices_.contains(identity)) {
    if (!take_room(finding, bytes)) {
      log_.omitted.add(finding);
      return;
    }
    finding_indices_[identity] = log_.findings.size();
    const auto cause = finding.follows.empty() ? sightings_.end() : sightings_.find(hash_with(serial, finding.follows));
    log_.findings.push_back({std::move(finding), identity});
    if (cause != sightings_.end()) {
      const MergedFinding& earlier = log_.findings[cause->second.finding];
      log_.findings.back().cause = earlier.cause.value_or(earlier.identity);
    }
  }
  ++tallies_[tally];
  const size_t index = finding_indices_[identity];
  sightings_[key] = {index, 1};
  std::vector<std::string>& keys = log_.findings[index].keys;
  if (keys.size() < kMaxListed && std::ranges::count(keys, given_key) == 0 && take_spare_room(given_key.size())) {
    keys.push_back(given_key);
  }
  note_origin(log_.findings[index], origin, serial, region);
}

void Merger::note_origin(MergedFinding& merged, const RecordOrigin& origin, uint64_t serial,
                         const std::string& region) {
  ++merged.count;
  if (tallies_[hash_with(merged.identity, serial)]++ == 0) {
    ++merged.process_count;
    if (merged.origins.size() < kMaxListed && take_spare_room(origin.run.size() + origin.host.size())) {
      merged.origins.push_back(origin);
    }
  }
  const bool is_new = !region.empty() && std::ranges::find(merged.regions, region) == merged.regions.end();
  if (is_new && merged.regions.size() < kMaxListed && take_spare_room(region.size())) merged.regions.push_back(region);
}

void Merger::add(const RecordOrigin& origin, const RepeatRecord& repeat) {
  const auto found = sightings_.find(hash_with(process_of(origin).serial, repeat.key));
  if (found == sightings_.end() || repeat.count <= found->second.count) return;
  log_.findings[found->second.finding].count += repeat.count - found->second.count;
  found.value().count = repeat.count;
}

void Merger::add(const RecordOrigin& origin, const SummaryRecord& summary) {
  process_of(origin).process.finished = true;
  ++summaries_;
  SummaryRecord& totals = log_.totals;
  totals.calls += summary.calls;
  totals.repeated_calls += summary.repeated_calls;
  totals.suppressed += summary.suppressed;
  add_launches(totals.launches, summary.launches);
  for (const auto& [name, launches] : summary.kernels) {
    if (totals.kernels.contains(name) || take_spare_room(name.size())) add_launches(totals.kernels[name], launches);
  }
  for (const UncheckedLaunches& unchecked : summary.unchecked) add_unchecked(totals.unchecked, unchecked);
  for (const UnprovenReason& unproven : summary.unproven) {
    const std::string text = unproven.kernel + unproven.reason + unproven.at.place() + unproven.at.text;
    if (unproven_.contains(hash_with(0, text)) || !take_spare_room(text.size() + kCostOfRecord)) continue;
    unproven_.insert(hash_with(0, text));
    totals.unproven.push_back(unproven);
  }
  for (const CheckOff& check : summary.off) {
    if (!off_.contains(check.id) && !take_spare_room(check.id.size() + check.reason.size())) continue;
    ++off_.try_emplace(check.id, check.reason, 0).first->second.second;
  }
  for (const SuppressionUse& use : summary.suppressions) {
    const auto known = suppressions_.find({use.file, use.line});
    if (known != suppressions_.end()) {
      known->second.hits += use.hits;
    } else if (take_spare_room(2 * use.file.size() + use.reason.size())) {
      suppressions_[{use.file, use.line}] = use;
    }
  }
}

void Merger::add(const RecordOrigin& origin, RecordedCall call, size_t bytes) {
  if (!selection_.keeps_call || !selection_.keeps_call(call)) return;
  log_.calls.push_back({origin, std::move(call), bytes + kCostOfRecord});
  for (call_bytes_ += log_.calls.back().bytes; call_bytes_ > kBytesOfCalls; log_.calls.pop_front()) {
    call_bytes_ -= log_.calls.front().bytes;
    ++log_.calls_dropped;
  }
}

void Merger::add(const DeviceRecord& device) {
  const bool known = std::ranges::any_of(log_.devices, [&](const DeviceRecord& other) {
    return other.name == device.name && other.platform == device.platform && other.driver == device.driver;
  });
  const size_t bytes = device.name.size() + device.platform.size() + device.version.size() + device.driver.size();
  if (!known && log_.devices.size() < kMaxListed && take_spare_room(bytes)) log_.devices.push_back(device);
}

Log Merger::finish() {
  add_fingerprints(log_.findings);
  std::map<uint64_t, Process> in_order;
  for (auto entry = processes_.begin(); entry != processes_.end(); ++entry) {
    in_order[entry->second.serial] = std::move(entry.value().process);
  }
  for (auto& [serial, process] : in_order) log_.processes.push_back(std::move(process));
  for (const auto& [id, state] : off_) {
    const auto& [reason, processes] = state;
    log_.totals.off.push_back({id, processes < summaries_ ? reason + ", in some processes" : reason});
  }
  for (const auto& [place, use] : suppressions_) log_.totals.suppressions.push_back(use);
  if (log_.omitted.total() > 0) {
    log_.problems.push_back(fmt::format("{} counted but not shown, for lack of room; --id or --kernel can select them",
                                        counted(log_.omitted.total(), "more finding is", "more findings are")));
  }
  if (lost_detail_) log_.problems.emplace_back("there is too much to keep: some counts and lists are incomplete");
  return std::move(log_);
}

}  // namespace clvet::cli
