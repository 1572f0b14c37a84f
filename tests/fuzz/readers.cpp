// A libFuzzer target for the files that users hand to clvet: logs, recordings, suppression files, recorded results
// and captured launches. See scripts/fuzz.
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "cli/diff/search.hpp"
#include "cli/formats/formats.hpp"
#include "cli/html/page.hpp"
#include "cli/replay/export.hpp"
#include "cli/report/baseline.hpp"
#include "cli/support/console.hpp"
#include "cli/support/files.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/formats/recorder_format.hpp"
#include "common/formats/suppressions.hpp"

namespace {

using namespace clvet;
using namespace clvet::cli;

void require_plain_text(std::string_view output) {
  for (const std::string_view line : split(output, '\n')) {
    if (printable(line) != line) std::abort();
  }
}

void render_in_every_format(Report report) {
  report.summary = report.log.summary();
  require_plain_text(as_text(report, {.notes = true}));
  require_plain_text(as_json(report));
  require_plain_text(as_sarif(report, "/src"));
  require_plain_text(as_junit(report, FailOn::warning));
  require_plain_text(as_html(report));
  require_plain_text(suppressions_for(report.log.findings));
}

void read_as_log(std::string_view bytes) {
  static const int file = memfd_create("log", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) < 0) std::abort();
  const LogSelection with_calls{.keeps_call = [](const RecordedCall&) { return true; }};
  render_in_every_format({read_logs({{fmt::format("/proc/self/fd/{}", file)}}, with_calls)});
}

/// A real one has megabytes, which would slow the fuzzer down.
std::string small_empty_recording() {
  using namespace recorder;
  Header header{.magic = kMagic, .version = kVersion, .tick_length = 1};
  uint64_t size = sizeof header;
  for (const auto& [table, entry_size, count] : {std::tuple(kNotes, size_t{1}, 128U),
                                                 {kCalls, sizeof(CallEntry), 2U},
                                                 {kCommands, sizeof(CommandEntry), 2U},
                                                 {kObjects, sizeof(ObjectEntry), 2U}}) {
    header.tables[table] = {size, static_cast<uint32_t>(entry_size), count};
    size += entry_size * count;
  }
  std::string file(reinterpret_cast<const char*>(&header), sizeof header);
  file.resize(size);
  return file;
}

/// The bytes fill the tables, and those left over damage the header.
void read_as_recording(std::string_view bytes) {
  std::string file = small_empty_recording();
  for (size_t at = 0; at < bytes.size(); ++at) file[(sizeof(recorder::Header) + at) % file.size()] ^= bytes[at];
  render_in_every_format({.log = {.records = 1}, .reviews = {{.recording = parse_recording(file)}}});
}

void read_as_suppressions(std::string_view bytes) {
  const Suppressions file = Suppressions::parse(bytes, "known.toml");
  for (const std::string& error : file.errors) require_plain_text(error);
  file.match({.id = "crash", .message = "text", .stack = {{"main", "/src/app.c", 1, "/src/app"}}});
}

/// A checksum would stop every mutation, so the bytes are records that go into a sound frame.
std::string file_with(std::string_view records, const stored::FileFormat& format) {
  static stored::Compressor compressor;
  return format.preamble() + compressor.frame_of(records);
}

RecordedRun run_with(std::string_view records, std::string label) {
  std::vector<std::unique_ptr<stored::Results>> processes;
  processes.push_back(
      std::make_unique<stored::Results>(stored::parse_results(file_with(records, stored::kResultsFormat))));
  return {std::move(label), std::move(processes)};
}

/// Each half of the bytes is a run.
void read_as_results(std::string_view bytes) {
  const RecordedRun a = run_with(bytes.substr(0, bytes.size() / 2), "a");
  const RecordedRun b = run_with(bytes.substr(bytes.size() / 2), "b");
  const SearchResult found = find_first_difference(a, b, kDefaultTolerance, false);
  if (!found.finding) return;
  Report report{.log = {.records = 1, .findings = {{.record = *found.finding, .fingerprint = "0"}}}};
  if (found.map) report.maps["0"] = *found.map;
  render_in_every_format(std::move(report));
}

void read_as_capture(std::string_view bytes) {
  const stored::Capture capture = stored::parse_capture(file_with(bytes, stored::kCaptureFormat));
  const TemporaryFolder folder;
  export_program(capture, folder.path() / "out");
  require_plain_text(read_whole_file(folder.path() / "out/main.c").value_or(""));
  if (std::distance(std::filesystem::directory_iterator(folder.path()), {}) != 1) std::abort();
}

void read_as_stored(std::string_view bytes) try {
  if (bytes.starts_with('\1')) read_as_results(bytes.substr(1));
  if (bytes.starts_with('\2')) read_as_capture(bytes.substr(1));
  if (bytes.starts_with(stored::kResultsFormat.magic)) stored::parse_results(bytes);
  if (bytes.starts_with(stored::kCaptureFormat.magic)) stored::parse_capture(bytes);
} catch (const stored::Unreadable& refusal) {
  require_plain_text(refusal.what());
} catch (const Misuse& refusal) {
  // A header's name may be one that no file can have.
  if (std::string_view(refusal.what()).empty()) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view bytes(data, size);
  if (bytes.starts_with('{')) {
    read_as_log(bytes);
  } else if (bytes.starts_with('\0')) {
    read_as_recording(bytes.substr(1));
  } else if (bytes.starts_with('\1') || bytes.starts_with('\2') || bytes.starts_with("CLVET")) {
    read_as_stored(bytes);
  } else {
    read_as_suppressions(bytes);
  }
  return 0;
}
