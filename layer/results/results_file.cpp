#include "layer/results/results_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <mutex>

#include "common/base/files.hpp"
#include "common/base/forever.hpp"
#include "common/base/hash.hpp"
#include "common/base/text.hpp"
#include "common/formats/paths.hpp"
#include "layer/model/finding.hpp"
#include "layer/report/log_file.hpp"
#include "layer/report/run.hpp"
#include "layer/report/source_finder.hpp"
#include "layer/report/symbols.hpp"
#include "layer/report/terminal.hpp"
#include "layer/results/typed_ranges.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::results {
namespace {

constexpr uint64_t kLargestSample = uint64_t{128} << 10;
constexpr uint64_t kSmallestSample = 256;
/// Samples are halved each time the process has recorded this much more.
constexpr uint64_t kBytesForEachSampleSize = uint64_t{24} << 20;
constexpr size_t kLongestSource = size_t{4} << 20;
constexpr size_t kMostSources = 256;

/// The mutex guards every file's members too.
struct OpenFiles {
  ForkSafeMutex mutex{LockRank::subsystem};
  stored::Compressor compressor;
  std::shared_ptr<ResultsFile> latest;
  const bool is_by_test = !environment_value(stored::kResultsByTestVariable).empty();
  bool has_stopped = false;
  uint64_t bytes = 0;  // before compression
  uint64_t items = 0;
};

OpenFiles& open_files() {
  static Forever<OpenFiles> files;
  return *files;
}

void stop_recording(std::string_view why) {
  if (!std::exchange(open_files().has_stopped, true)) warn(printable(fmt::format("--results stops here: {}", why)));
}

template <class Record>
stored::Encoder encoded(const Record& record) {
  stored::Encoder encoder;
  encoder.add_record(record);
  return encoder;
}

}  // namespace

std::shared_ptr<ResultsFile> ResultsFile::for_region(RegionId region) {
  OpenFiles& files = open_files();
  std::string test = files.is_by_test ? region_name(region) : "";
  test.resize(std::min(test.size(), test.find(" / ")));
  const std::lock_guard lock(files.mutex);
  if (files.has_stopped) return nullptr;
  if (files.latest && files.latest->test_ == test) return files.latest;
  if (files.latest) files.latest->write_end(false);
  files.latest = std::make_shared<ResultsFile>();
  if (!files.latest->create(test)) files.latest = nullptr;
  return files.latest;
}

void ResultsFile::close_all() {
  OpenFiles& files = open_files();
  const std::lock_guard lock(files.mutex);
  if (files.latest && !files.has_stopped) files.latest->write_end(false);
}

void ResultsFile::forget_all() {
  const std::lock_guard lock(open_files().mutex);
  open_files().latest = nullptr;
}

uint64_t ResultsFile::sample_budget() {
  const std::lock_guard lock(open_files().mutex);
  return std::max(kLargestSample >> (open_files().bytes / kBytesForEachSampleSize), kSmallestSample);
}

bool ResultsFile::create(const std::string& test) {
  test_ = test;
  const std::string folder = current_run().absolute(settings().results);
  const RecordOrigin& origin = log_origin();
  stored::make_private_folder(folder);
  stored::remove_older_results(folder, test, origin.run);
  for (unsigned attempt = 0;; ++attempt) {
    path_ = fmt::format("{}/{}{}.{}{}", folder, stored::results_prefix(test, origin.run), origin.pid, attempt,
                        stored::kResultsSuffix);
    const Descriptor file(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!file && errno == EEXIST) continue;
    const stored::ResultsHeader header{test, static_cast<uint64_t>(origin.rank.value_or(0)), current_time(),
                                       settings().choices == Choices::second};
    const std::string start =
        stored::kResultsFormat.preamble() + open_files().compressor.frame_of(encoded(header).bytes);
    size_ = start.size();
    if (file && write_all(*file, start)) return true;
    stop_recording(fmt::format("cannot write {}: {}", path_, strerror(errno)));
    unlink(path_.c_str());
    return false;
  }
}

void ResultsFile::write_frame(const stored::Encoder& records) {
  if (is_broken_) return;
  const std::string frame = open_files().compressor.frame_of(records.bytes);
  const Descriptor file(open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (file && write_all(*file, frame)) {
    size_ += frame.size();
    return;
  }
  stop_recording(fmt::format("cannot write {}: {}", path_, strerror(errno)));
  is_broken_ = true;
  // Half a frame would make all that came before it unreadable.
  if (file && ftruncate(*file, static_cast<off_t>(size_)) != 0) unlink(path_.c_str());
}

void ResultsFile::write_end(bool is_full) {
  // The pytest plugin removes a temporary folder before its process ends.
  if (access(path_.c_str(), F_OK) == 0) write_frame(encoded(stored::ResultsEnd{is_full}));
}

void ResultsFile::append(const stored::Encoder& records) {
  // This leaves room for the records that start and end a file.
  constexpr uint64_t kReserve = 1 << 16;
  OpenFiles& files = open_files();
  const std::lock_guard lock(files.mutex);
  if (files.has_stopped) return;
  files.bytes += records.bytes.size();
  files.items += records.item_count;
  if (files.bytes + kReserve <= stored::kResultsFormat.largest && records.bytes.size() <= stored::kLargestFrame &&
      files.items + kReserve <= stored::kMostItems) {
    return write_frame(records);
  }
  write_end(true);
  stop_recording(fmt::format("a process records at most {} MiB and {} items", stored::kResultsFormat.largest >> 20,
                             stored::kMostItems));
}

template <class Key>
std::pair<uint64_t, bool> ResultsFile::look_up(std::map<Key, uint64_t>& ids, const Key& key) {
  const std::lock_guard lock(open_files().mutex);
  const auto [entry, is_new] = ids.try_emplace(key);
  if (is_new) entry->second = new_id();
  return {entry->second, is_new};
}

uint64_t ResultsFile::id_of(CallStack call_stack) {
  const auto [id, is_new] = look_up(sites_, {call_stack.id, call_stack.call});
  if (!is_new) return id;
  stored::CallSite site{id, std::string(name_of(call_stack.call))};
  const std::vector<std::vector<Frame>> stacks = Symbolizer().symbolize({&call_stack.id, 1});
  for (const Frame& frame : stacks.front()) {
    site.frames.push_back({frame.function, frame.file, frame.line, frame.module, frame.offset});
  }
  append(encoded(site));
  return id;
}

uint64_t ResultsFile::id_of_text(const std::string& name, const std::string& text) {
  const auto [id, is_new] = look_up(texts_, bulk_hash(text, bulk_hash(name)));
  if (is_new) append(encoded(stored::SourceText{id, name, text.substr(0, kLongestSource)}));
  return id;
}

uint64_t ResultsFile::id_of_kernel(const Launch& launch) {
  const Program& program = launch.kernel->program();
  const Device& device = *launch.target->device;
  stored::KernelBuild kernel{.name = launch.kernel->symbol, .device = device.limits.name};
  ProgramText text;
  {
    const LockedState state;
    text = ProgramText(program);
    if (const ProgramBuild* build = program.build_for(device)) kernel.options = build->options;
  }
  const auto [id, is_new] =
      look_up(kernels_, {launch.kernel->name, bulk_hash(kernel.options, program.serial << 32 | device.serial)});
  if (!is_new) return id;

  kernel.id = id;
  kernel.has_atomics = has_atomics(launch);
  const auto add_text = [&](const std::string& name, const std::string& source) {
    if (kernel.sources.size() < kMostSources) kernel.sources.push_back(id_of_text(name, source));
  };
  for (const TranslationUnit& unit : text.sources ? std::span(text.sources->units) : std::span<TranslationUnit>()) {
    add_text("", unit.source);
    for (const EmbeddedHeader& header : unit.headers) add_text(header.name, header.source);
    for (const SearchedFile& file : unit.files.value_or(std::vector<SearchedFile>())) {
      if (file.exists()) add_text(file.path, file.contents);
    }
  }
  if (launch.target->model() != nullptr && launch.info().span.file.empty()) {
    const KernelLine line = SourceFinder(nullptr).line_of(text, launch.info().span);
    kernel.line = launch.info().span.line;
    kernel.file = line.file;
    kernel.file_line = line.line;
  }
  append(encoded(kernel));
  return id;
}

}  // namespace clvet::results
