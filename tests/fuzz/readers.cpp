// A libFuzzer target for the files that users hand to clvet: logs, recordings and suppression files. See scripts/fuzz.
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "cli/formats/formats.hpp"
#include "cli/html/page.hpp"
#include "cli/report/baseline.hpp"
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

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view bytes(data, size);
  if (bytes.starts_with('{')) {
    read_as_log(bytes);
  } else if (bytes.starts_with('\0')) {
    read_as_recording(bytes.substr(1));
  } else {
    read_as_suppressions(bytes);
  }
  return 0;
}
