#include "layer/results/capturing.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "common/base/files.hpp"
#include "common/base/forever.hpp"
#include "common/base/text.hpp"
#include "layer/launch/twin/pending.hpp"
#include "layer/report/report.hpp"
#include "layer/report/run.hpp"
#include "layer/report/terminal.hpp"
#include "layer/results/backlog.hpp"
#include "layer/results/captured_launch.hpp"
#include "layer/results/typed_ranges.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::results {
namespace {

using LaunchKey = std::pair<std::string, uint64_t>;

struct WantedLaunches {
  ForkSafeMutex mutex{LockRank::leaf};
  std::map<LaunchKey, bool> with_findings;  // whether it has been dealt with, as a named one is once it runs
};

WantedLaunches& wanted_launches() {
  static Forever<WantedLaunches> wanted;
  return *wanted;
}

bool is_named_or_has_finding(const std::string& kernel, uint64_t number) {
  if (std::ranges::count(settings().captured_launches, LaunchName{kernel, number}) != 0) return true;
  const std::lock_guard lock(wanted_launches().mutex);
  return wanted_launches().with_findings.contains({kernel, number});
}

void mark_as_dealt_with(const LaunchKey& launch) {
  const std::lock_guard lock(wanted_launches().mutex);
  wanted_launches().with_findings[launch] = true;
}

void say_not_captured(const LaunchKey& launch, std::string_view why) {
  warn(printable(fmt::format("launch {} of kernel '{}' is not captured: {}", launch.second, launch.first, why)));
}

void want_launch_of(FindingLogged& logged) {
  if (logged.launch == nullptr || logged.record.severity == Severity::note) return;
  const LaunchKey launch(logged.launch->kernel->symbol, logged.launch->number);
  {
    const std::lock_guard lock(wanted_launches().mutex);
    if (!wanted_launches().with_findings.try_emplace(launch, false).second) return;
  }
  const FindingRecord& finding = logged.record;
  if (finding.id == name_of(CheckId::uninitialized_read) && finding.kernel && finding.kernel->evidence == "device") {
    warn(
        printable(fmt::format("the capture of launch {} of kernel '{}' counts all that an earlier kernel could have "
                              "written as written, so its replay may not show this {}",
                              launch.second, launch.first, finding.id)));
  }
}

void say_what_is_missing(Exiting& /*event*/) {
  const std::lock_guard lock(wanted_launches().mutex);
  const auto& launches = wanted_launches().with_findings;
  for (const auto& [launch, is_dealt_with] : launches) {
    if (!is_dealt_with) say_not_captured(launch, "it was refused, it never ended, or its finding came too late");
  }
  for (const LaunchName& name : settings().captured_launches) {
    const LaunchKey launch(name.kernel, name.number);
    if (!launches.contains(launch)) say_not_captured(launch, "this process did not run it");
  }
}

/// A name from SPIR-V may hold any character.
std::string capture_path(const stored::CapturedLaunch& launch) {
  constexpr size_t kLongestName = 200;
  std::string name = launch.kernel.substr(0, kLongestName);
  std::ranges::replace(name, '/', '_');
  const std::string folder =
      settings().capture.empty() ? current_run().first_directory : current_run().absolute(settings().capture);
  stored::make_private_folder(folder);
  return fmt::format("{}/{}-{}.clvet", folder, name, launch.number);
}

/// The file appears whole or not at all. Leaves the cause in errno when it fails.
bool write_capture_file(const stored::Capture& capture, const std::string& path) {
  const std::string partial = fmt::format("{}.{}.partial", path, getpid());
  const Descriptor file(open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) return false;
  int error = 0;
  write_capture(capture, [&](std::string_view bytes) {
    if (error == 0 && !write_all(*file, bytes)) error = errno;
  });
  if (error == 0 && rename(partial.c_str(), path.c_str()) == 0) return true;
  if (error == 0) error = errno;
  unlink(partial.c_str());
  errno = error;
  return false;
}

}  // namespace

std::shared_ptr<Capturing> Capturing::start(const Command& command, Job& job) {
  if (!command.launch) return nullptr;
  const Launch& launch = *command.launch;
  const bool is_settled = launch.proven() && settings().proofs && settings().mode != Mode::deep;
  const bool is_wanted = is_named_or_has_finding(launch.kernel->symbol, launch.number);
  if (!is_wanted && (settings().capture.empty() || is_settled)) return nullptr;
  auto capturing = std::make_shared<Capturing>();
  capturing->read_inputs(command, job);
  // The launch may end the process, so what is known is saved before it.
  if (is_wanted && (!capturing->refusal_.empty() || try_to_wait(job))) capturing->save();
  return capturing;
}

void Capturing::read_inputs(const Command& command, Job& job) {
  std::optional<LockedState> state(std::in_place);
  refusal_ = describe_for_capture(command, capture_, objects_);
  std::set<uint64_t> numbers;
  for (const stored::CapturedArgument& argument : capture_.launch.arguments) numbers.insert(argument.object);
  numbers.erase(0);
  uint64_t size = 0;
  for (const uint64_t number : numbers) size += packed_size(*objects_[number - 1]);
  for (const Access& access : command.accesses) size += access.writes ? access.region.hull().size() : 0;
  if (refusal_.empty() && size > stored::kMostCapturedBytes) {
    refusal_ = fmt::format("its inputs and outputs take more than {} MiB", stored::kMostCapturedBytes >> 20);
  }
  if (!refusal_.empty()) return;
  for (const uint64_t number : numbers) {
    const Memory& memory = *objects_[number - 1];
    Reading reading{.block = {number}};
    if (!(*state)->unmodelled.writes) reading.unwritten = memory.storage->unwritten.all_within(memory.bytes());
    // The host's own garbage is not saved, so a replay cannot give the same outputs.
    has_unsaved_inputs_ |= !reading.unwritten.empty() && memory.storage->unwritten.generation() != 0;
    const bool is_blank = reading.unwritten.size() == 1 && reading.unwritten.front() == memory.bytes();
    if (memory.kind == MemoryKind::image) reading.unwritten.clear();
    if (!is_blank) readings_.push_back(std::move(reading));
  }
  state.reset();
  for (Reading& reading : readings_) {
    const Memory& memory = *objects_[reading.block.object - 1];
    reading.readback = &job.read(memory, {0, memory.size});
  }
}

void Capturing::read_outputs(const Command& command, Job& job) {
  if (!refusal_.empty() || has_unsaved_inputs_) return;
  for (const Access& access : command.accesses) {
    if (!access.writes || access.parameter < 0) continue;
    const TypedRange range = typed_range(&*command.launch, access, access.region.hull());
    const auto index = static_cast<uint64_t>(access.parameter);
    stored::Block block{
        capture_.launch.arguments[index].object, range.bytes.begin, true, index, range.type, range.first};
    readings_.push_back({std::move(block), &job.read(*access.memory, range.bytes)});
  }
}

bool Capturing::is_wanted() const { return is_named_or_has_finding(capture_.launch.kernel, capture_.launch.number); }

void Capturing::take_readings() {
  for (const Reading& reading : std::exchange(readings_, {})) {
    const Readback& readback = *reading.readback;
    if (!readback.succeeded) {
      if (!reading.block.is_output) refusal_ = "its memory could not be read";
      continue;
    }
    uint64_t begin = 0;
    const auto add_up_to = [&](uint64_t end) {
      if (end <= begin) return;
      stored::Block& block = capture_.blocks.emplace_back(reading.block);
      block.offset += begin;
      block.bytes.assign(&readback.data[begin], end - begin);
      if (replace_svm_pointers(block.bytes, block.offset)) refusal_ = "its memory holds pointers to SVM allocations";
    };
    for (const ByteRange gap : reading.unwritten) {
      add_up_to(gap.begin - readback.memory->offset);
      begin = gap.end - readback.memory->offset;
    }
    add_up_to(readback.size);
  }
  for (stored::CapturedArgument& argument : capture_.launch.arguments) {
    if (replace_svm_pointers(argument.value, 0)) refusal_ = "one of its values holds a pointer to an SVM allocation";
  }
}

void Capturing::save() {
  const LaunchKey launch(capture_.launch.kernel, capture_.launch.number);
  mark_as_dealt_with(launch);
  take_readings();
  const std::string path = refusal_.empty() ? capture_path(capture_.launch) : "";
  if (refusal_.empty() && !write_capture_file(capture_, path)) {
    refusal_ = fmt::format("cannot write {}: {}", path, strerror(errno));
  }
  if (!refusal_.empty()) {
    if (!path_.empty()) unlink(path_.c_str());
    is_given_up_ = true;
    return say_not_captured(launch, refusal_);
  }
  if (path_.empty() && !settings().quiet) {
    print(printable(fmt::format("clvet: captured launch {} of kernel '{}'; run it alone with: clvet replay {}",
                                launch.second, launch.first, path)) +
          '\n');
  }
  path_ = path;
}

void Capturing::finish() {
  if (!settings().capture.empty() && !this_thread.in_event_callback) twin::collect_reports(twin::Collect::finished);
  if (is_wanted() && !is_given_up_) save();
}

void observe_findings_for_capture() {
  if (!settings().capture.empty()) observe(want_launch_of);
  observe(say_what_is_missing);
}

}  // namespace clvet::results
