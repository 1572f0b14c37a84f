#include "layer/report/log_file.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cstring>

#include "common/base/files.hpp"
#include "common/base/forever.hpp"
#include "common/formats/paths.hpp"
#include "layer/report/run.hpp"
#include "layer/report/sinks.hpp"
#include "layer/report/terminal.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet {
namespace {

void note_lost_records(int error);

struct LogFile {
  std::shared_ptr<AppendingSink> sink = std::make_shared<AppendingSink>(note_lost_records);
  spdlog::logger logger = make_logger("log", sink);
  RecordOrigin origin;
  std::string recorder_path;
  std::atomic<bool> lost_records{false};
};

LogFile& log_file() {
  static Forever<LogFile> file;
  return *file;
}

void note_lost_records(int error) {
  if (log_file().lost_records.exchange(true)) return;
  warn(fmt::format("cannot write the log {}: {}", log_path(), std::strerror(error)));
}

std::vector<std::string> command_line() {
  const std::string text = read_whole_file("/proc/self/cmdline").value_or("");
  std::vector<std::string> words;
  for (size_t at = 0; at < text.size(); at += words.back().size() + 1) words.emplace_back(text.c_str() + at);
  return words;
}

}  // namespace

void open_log() {
  LogFile& file = log_file();
  const Run& run = current_run();
  const std::string& pattern = settings().log;
  file.origin = origin_of_this_process(run.id);
  file.sink->set_path(pattern.empty() ? default_log_path(run.id) : run.absolute(expand_log_path(pattern, file.origin)));
  if (log_path().empty()) warn("there is no folder to keep a log in; name a file in CLVET_LOG");
}

const RecordOrigin& log_origin() { return log_file().origin; }
const std::string& log_path() { return log_file().sink->path(); }

void write_log(std::string_view lines) { log_file().logger.log(spdlog::level::info, spdlog::string_view_t(lines)); }
bool log_lost_records() { return log_file().lost_records; }

void set_recorder_path(std::string path) { log_file().recorder_path = std::move(path); }

void log_start() {
  const StartRecord start{.argv = command_line(),
                          .mode = settings().mode,
                          .via = current_run().routes,
                          .cwd = working_directory(),
                          .time = current_time(),
                          .recorder = log_file().recorder_path};
  write_log(to_log_line(log_origin(), start));
}

}  // namespace clvet
