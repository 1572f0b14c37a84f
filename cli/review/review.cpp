#include "cli/review/review.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <map>
#include <set>

#include "cli/review/symbols.hpp"
#include "cli/review/timeline.hpp"
#include "common/base/text.hpp"
#include "common/formats/catalog.hpp"

namespace clvet::cli {
namespace {

constexpr size_t kMaxReviews = 16;
constexpr size_t kMaxSuspects = 3;
constexpr size_t kCallsPerThread = 8;

/// These mistakes can damage memory.
constexpr std::array kDamagingChecks{
    CheckId::host_ptr_freed,      CheckId::host_ptr_too_small,     CheckId::kernel_arg_mismatch,
    CheckId::kernel_misaligned,   CheckId::kernel_out_of_bounds,   CheckId::map_access_violation,
    CheckId::query_size_mismatch, CheckId::struct_layout_mismatch, CheckId::svm_free_in_use,
    CheckId::svm_invalid_pointer, CheckId::svm_language_version,   CheckId::transfer_out_of_bounds,
    CheckId::use_after_release,   CheckId::barrier_divergence,     CheckId::invalid_argument};
/// These can keep a kernel from ending.
constexpr std::array kStallingChecks{CheckId::barrier_divergence, CheckId::kernel_arg_mismatch,
                                     CheckId::struct_layout_mismatch, CheckId::uninitialized_read};
/// These are a hang in themselves.
constexpr std::array kBlockingChecks{CheckId::event_deadlock, CheckId::blocking_in_callback};

bool is_among(const FindingRecord& finding, std::span<const CheckId> checks) {
  return std::ranges::any_of(checks, [&](CheckId check) { return finding.id == name_of(check); });
}

bool was_made_by(const MergedFinding& finding, const Process& process) {
  return std::ranges::any_of(finding.origins,
                             [&](const RecordOrigin& origin) { return same_process(origin, process.origin); });
}

/// Holds what ties a finding to the end of a process. Being an earlier error is no such evidence.
struct Scene {
  bool has_faulted = false;
  bool is_waiting = false;
  std::set<std::string> kernels;  // that the faulting thread may have been running, or that do not end
  std::set<std::string> objects;  // that the fault is about
  std::set<std::string> calls;    // that the faulting thread was in
};

Scene scene_of(const Recording& recording, const FindingRecord* ending) {
  Scene scene{.has_faulted = recording.signal || (ending != nullptr && ending->id == name_of(CheckId::crash))};
  const bool is_drivers_fault = recording.signal && recording.signal->thread == 0;
  for (const RecordedCommand& command : recording.in_flight) {
    const bool is_running = command.progress == Progress::running || command.progress == Progress::perhaps_running;
    if (scene.has_faulted ? is_drivers_fault && command.progress != Progress::ended : is_running) {
      scene.kernels.insert(command.kernel);
    }
  }
  for (const RecordedCall& call : recording.calls) {
    if (!call.in_progress()) continue;
    scene.is_waiting = true;
    if (!recording.signal || (call.thread != recording.signal->thread && !is_drivers_fault)) continue;
    scene.calls.insert(call.name);
    scene.kernels.insert(call.kernel);
    scene.objects.insert(call.objects.begin(), call.objects.end());
  }
  if (ending != nullptr) scene.objects.insert(ending->objects.begin(), ending->objects.end());
  // Nearly every call names these objects, so they do not single out a finding.
  std::erase_if(scene.objects,
                [](const std::string& label) { return label.starts_with("queue") || label.starts_with("context"); });
  scene.kernels.erase("");
  return scene;
}

struct Suspicion {
  int weight = 0;
  std::string reason;
};

Suspicion suspicion_of(const FindingRecord& finding, const Scene& scene) {
  const bool is_in_kernel = finding.kernel && scene.kernels.contains(finding.kernel->name);
  if (!scene.has_faulted) {
    if (scene.is_waiting && is_among(finding, kBlockingChecks)) return {2, "a call never returned"};
    if (!is_in_kernel || !is_among(finding, kStallingChecks)) return {};
    return {1, fmt::format("kernel '{}' did not end", finding.kernel->name)};
  }
  if (!is_among(finding, kDamagingChecks)) return {};
  const int gravity = finding.severity == Severity::error ? 1 : 0;
  for (const std::string& object : finding.objects) {
    if (scene.objects.contains(object)) return {gravity + 4, object + " was in use"};
  }
  if (is_in_kernel) return {gravity + 3, fmt::format("kernel '{}' was in flight", finding.kernel->name)};
  if (scene.calls.contains(finding.call)) return {gravity + 1, finding.call + " was in progress"};
  return {};
}

std::vector<Suspect> suspects_in(const Log& log, const Process& process, const Scene& scene) {
  std::multimap<int, Suspect> by_weight;
  for (const MergedFinding& finding : log.findings) {
    if (!was_made_by(finding, process)) continue;
    const Suspicion suspicion = suspicion_of(finding.record, scene);
    if (suspicion.weight > 0) by_weight.emplace(suspicion.weight, Suspect{finding.fingerprint, suspicion.reason});
  }
  // Among equally likely suspects, the latest comes first.
  std::vector<Suspect> suspects;
  for (auto entry = by_weight.rbegin(); entry != by_weight.rend() && suspects.size() < kMaxSuspects; ++entry)
    suspects.push_back(entry->second);
  return suspects;
}

std::string ending_of(const Recording& recording, const std::optional<ExitRecord>& exit, const FindingRecord* ending) {
  if (ending != nullptr && ending->id == name_of(CheckId::hang)) return "hung, and was ended as --hang-after asks";
  if (recording.signal) return "died on " + signal_name(recording.signal->number);
  if (exit && exit->signal == SIGKILL) return "was killed by SIGKILL: by a user, a time limit or lack of memory";
  if (exit && exit->signal != 0) return "died on " + signal_name(exit->signal);
  if (exit) return fmt::format("ended with status {} but did not shut down: it called _exit or exec", exit->status);
  if (ending != nullptr) return "died on a signal";
  if (recording.end == Recording::End::running) return "is still running, or hangs";
  if (recording.end == Recording::End::vanished)
    return "died without a word: it was killed (SIGKILL, out of memory), or called _exit or exec";
  return "wrote no summary: it died, it is still running, or the log is cut short";
}

void keep_last_calls(std::vector<RecordedCall>& calls) {
  std::map<uint32_t, size_t> seen_of_thread;
  size_t seen_on_timeline = 0;
  std::vector<RecordedCall> kept;
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    const bool is_recent = ++seen_of_thread[call->thread] <= kCallsPerThread;
    const bool is_drawn = belongs_on_timeline(*call) && ++seen_on_timeline <= kTimelineRows;
    if (is_recent || is_drawn || call->in_progress()) kept.push_back(std::move(*call));
  }
  std::ranges::reverse(kept);
  calls = std::move(kept);
}

void symbolize_recording(Recording& recording) {
  std::vector<std::vector<Frame>*> stacks;
  const auto add_stacks = [&](auto& items) {
    for (auto& item : items) stacks.push_back(&item.stack);
  };
  add_stacks(recording.calls);
  add_stacks(recording.in_flight);
  add_stacks(recording.objects);
  add_stacks(recording.mappings);
  symbolize(stacks);
}

Review review_of(const Process& process, const Log& log) {
  constexpr size_t kMaxObjects = 200;
  Review review{.process = process, .recording = recording_of(process)};
  const auto crash = std::ranges::find_if(log.findings, [&](const MergedFinding& finding) {
    return ends_process(finding.record) && was_made_by(finding, process);
  });
  const FindingRecord* ending = crash != log.findings.end() ? &crash->record : nullptr;
  if (ending != nullptr) review.crash = crash->fingerprint;
  Recording& recording = review.recording;
  review.ending = ending_of(recording, process.exit, ending);
  review.suspects = suspects_in(log, process, scene_of(recording, ending));

  keep_last_calls(recording.calls);
  if (recording.objects.size() > kMaxObjects) {
    recording.objects_left_out += recording.objects.size() - kMaxObjects;
    recording.objects.resize(kMaxObjects);
  }
  symbolize_recording(recording);
  return review;
}

}  // namespace

Recording recording_of(const Process& process) {
  namespace fs = std::filesystem;
  if (process.start.recorder.empty()) return {};
  std::error_code ignored;
  const fs::path beside_log = fs::path(process.log).parent_path() / fs::path(process.start.recorder).filename();
  const std::string path = fs::is_regular_file(beside_log, ignored) ? beside_log.string() : process.start.recorder;
  if (!fs::is_regular_file(path, ignored))
    return {.problems = {fmt::format("the flight recorder's file {} is missing", path)}};
  return read_recording(path);
}

std::vector<Review> review_unfinished(Log& log) {
  std::set<std::string> crashed;
  for (const MergedFinding& finding : log.findings) {
    if (!ends_process(finding.record)) continue;
    for (const RecordOrigin& origin : finding.origins) crashed.insert(origin.host + describe(origin));
  }
  std::vector<const Process*> unfinished;
  for (const Process& process : log.processes) {
    if (!process.finished && !process.start.argv.empty()) unfinished.push_back(&process);
  }
  // When one rank crashes, the launcher kills the others.
  std::stable_partition(unfinished.begin(), unfinished.end(), [&](const Process* process) {
    return crashed.contains(process->origin.host + describe(process->origin));
  });
  if (unfinished.size() > kMaxReviews) {
    log.problems.push_back(
        fmt::format("{} processes wrote no summary; the first {} are reviewed", unfinished.size(), kMaxReviews));
    unfinished.resize(kMaxReviews);
  }

  std::vector<Review> reviews;
  for (const Process* process : unfinished) {
    reviews.push_back(review_of(*process, log));
    for (const std::string& problem : reviews.back().recording.problems)
      log.problems.push_back(fmt::format("{}: {}", describe(process->origin), problem));
  }
  return reviews;
}

std::string headline_of(const Review& review) {
  return fmt::format("'{}', {}, {}", command_of(review.process), describe(review.process.origin), review.ending);
}

}  // namespace clvet::cli
