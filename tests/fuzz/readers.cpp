// A libFuzzer target for the files that users hand to clvet: logs and suppression files. scripts/fuzz runs it.
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "cli/formats/formats.hpp"
#include "cli/html/page.hpp"
#include "cli/report/baseline.hpp"
#include "clvet/suppressions.hpp"
#include "clvet/text.hpp"

namespace {

using namespace clvet;
using namespace clvet::cli;

void require_plain_text(std::string_view output) {
  for (const std::string_view line : split(output, '\n')) {
    if (printable(line) != line) std::abort();
  }
}

void read_as_log(std::string_view bytes) {
  static const int file = memfd_create("log", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) < 0) std::abort();
  Report report{
      read_logs({{fmt::format("/proc/self/fd/{}", file)}}, {.keeps_call = [](const RecordedCall&) { return true; }})};
  report.summary = report.log.summary();
  require_plain_text(as_text(report, {.notes = true}));
  require_plain_text(as_json(report));
  require_plain_text(as_sarif(report, "/src"));
  require_plain_text(as_junit(report, FailOn::warning));
  require_plain_text(as_html(report));
  require_plain_text(suppressions_for(report.log.findings));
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
  } else {
    read_as_suppressions(bytes);
  }
  return 0;
}
