#include "cli/log/run_log.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "cli/support/files.hpp"
#include "common/base/files.hpp"
#include "common/formats/paths.hpp"

namespace clvet::cli {
namespace {

namespace fs = std::filesystem;

std::string as_log_pattern(std::string_view path) {
  std::string pattern;
  for (const char letter : path) pattern.append(letter == '%' ? 2 : 1, letter);
  return pattern;
}

std::string absolute_pattern(const std::string& pattern, const RecordOrigin& origin) {
  if (expand_log_path(pattern, origin).starts_with('/')) return pattern;
  const std::string here = working_directory();
  return here.empty() ? pattern : as_log_pattern(here) + '/' + pattern;
}

std::map<std::string, uint64_t> sizes_of_logs(const std::string& pattern) {
  std::map<std::string, uint64_t> sizes;
  for (const std::string& path : paths_matching(glob_of_log_pattern(pattern))) {
    std::error_code error;
    const uint64_t size = fs::file_size(path, error);
    if (!error) sizes[path] = size;
  }
  return sizes;
}

/// Lists the files of the last run that was given a log, one a line.
fs::path last_run_list() { return fs::path(state_folder()) / "last-run"; }

fs::file_time_type time_of(const fs::path& path) {
  std::error_code missing;
  return fs::last_write_time(path, missing);
}

}  // namespace

RunLog::RunLog(const std::string& pattern, RecordOrigin origin)
    : origin_(std::move(origin)),
      is_default_(pattern.empty()),
      pattern_(is_default_ ? as_log_pattern(default_log_path(origin_.run)) : absolute_pattern(pattern, origin_)),
      sizes_before_(sizes_of_logs(pattern_)) {}

bool RunLog::can_be_read_back() const {
  fs::path place = expand_log_path(pattern_, origin_);
  // These paths name a descriptor, which is a different file in each process.
  const bool is_stream = place.string().starts_with("/dev/std") || place.string().starts_with("/dev/fd/");
  if (place.empty() || is_stream) return false;
  std::error_code error;
  const bool exists = fs::exists(place, error);
  if (exists && !fs::is_regular_file(place, error)) return false;
  if (!exists) place = place.parent_path();
  if (!exists && !fs::is_directory(place, error)) return false;
  return access(place.c_str(), R_OK | W_OK) == 0 && fs::space(place, error).available > 0;
}

std::vector<LogSource> RunLog::written() const {
  std::vector<LogSource> sources;
  for (const auto& [path, size] : sizes_of_logs(pattern_)) {
    const auto before = sizes_before_.find(path);
    const uint64_t old_size = before == sizes_before_.end() ? 0 : before->second;
    const bool was_replaced = size < old_size;
    if (size != old_size && access(path.c_str(), R_OK) == 0) sources.push_back({path, was_replaced ? 0 : old_size});
  }
  return sources;
}

void RunLog::close() const {
  const std::vector<LogSource> sources = written();
  if (is_default_) {
    // Another rank of the job may still need the folder.
    if (sources.empty() && !origin_.rank) rmdir(fs::path(expand_log_path(pattern_, origin_)).parent_path().c_str());
  } else if (!sources.empty() && !state_folder().empty()) {
    std::ofstream list(last_run_list());
    for (const LogSource& source : sources) list << source.path << '\n';
  }
}

void log_exit(const Process& process, const ExitRecord& exit) {
  std::ofstream(process.log, std::ios::app) << to_log_line(process.origin, exit);
}

std::vector<std::string> logs_of_last_run() {
  if (state_folder().empty()) return {};
  std::vector<std::string> logs;
  std::ifstream list(last_run_list());
  for (std::string path; std::getline(list, path);) {
    if (access(path.c_str(), R_OK) == 0) logs.push_back(path);
  }
  const std::vector<std::string> defaults = default_logs();
  const bool default_is_newer = !defaults.empty() && time_of(defaults.front()) > time_of(last_run_list());
  if (default_is_newer || (logs.empty() && !defaults.empty())) return {defaults.front()};
  return logs;
}

}  // namespace clvet::cli
