#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>

#include "common/base/text.hpp"
#include "common/formats/paths.hpp"

namespace clvet {
namespace {

namespace fs = std::filesystem;

constexpr size_t kRunsKept = 20;
constexpr std::string_view kLogName = "log.jsonl";
constexpr std::chrono::days kLongestWaitForLog{7};
constexpr mode_t kPrivate = 0700;

bool make_folder(const fs::path& folder) {
  if (mkdir(folder.c_str(), kPrivate) != 0 && errno == ENOENT && folder.has_relative_path()) {
    if (make_folder(folder.parent_path())) mkdir(folder.c_str(), kPrivate);
  }
  std::error_code ignored;
  return fs::is_directory(folder, ignored) && access(folder.c_str(), W_OK | X_OK) == 0;
}

/// Anyone can make a name in /tmp, so only a folder that is ours alone will do.
bool make_folder_among_others(const fs::path& folder) {
  mkdir(folder.c_str(), kPrivate);
  struct stat status{};
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & 0777) == kPrivate;
}

std::string user_folder(const char* xdg_variable, const fs::path& below_home) {
  const fs::path xdg = environment_value(xdg_variable);
  if (xdg.is_absolute() && make_folder(xdg / "clvet")) return xdg / "clvet";
  const fs::path home = environment_value("HOME");
  const bool has_home = home.is_absolute() && access(home.c_str(), F_OK) == 0;
  if (has_home && make_folder(home / below_home / "clvet")) return home / below_home / "clvet";
  for (const fs::path& temporary : {fs::path(environment_value("TMPDIR")), fs::path("/tmp")}) {
    const fs::path ours = temporary / fmt::format("clvet-{}", geteuid());
    const fs::path folder = ours / below_home.filename();
    if (temporary.is_absolute() && make_folder_among_others(ours) && make_folder(folder)) return folder;
  }
  return "";
}

fs::path runs_folder() {
  const fs::path state = state_folder();
  return state.empty() ? state : state / "runs";
}

/// Sorts newest first, by the time of the log, or of the folder while it has none.
std::vector<fs::path> run_folders(const fs::path& runs) {
  std::vector<std::pair<fs::file_time_type, fs::path>> dated;
  std::error_code error;
  for (fs::directory_iterator entry(runs, error); !error && entry != fs::directory_iterator(); entry.increment(error)) {
    std::error_code missing;
    const fs::file_time_type logged = fs::last_write_time(entry->path() / kLogName, missing);
    dated.emplace_back(missing ? entry->last_write_time(missing) : logged, entry->path());
  }
  std::ranges::sort(dated, std::greater());
  std::vector<fs::path> folders;
  folders.reserve(dated.size());
  for (auto& [time, folder] : dated) folders.push_back(std::move(folder));
  return folders;
}

enum class Fate : uint8_t { running, ended, died };

/// Only this library writes these logs, so the start of a line tells its type and process.
Fate fate_in_log(const fs::path& log) {
  constexpr std::string_view kPid = R"("pid":)";
  std::set<pid_t> unfinished;
  std::ifstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const bool starts = line.starts_with(R"({"type":"start")");
    if (!starts && !line.starts_with(R"({"type":"summary")")) continue;
    const size_t field = line.find(kPid);
    pid_t pid = 0;
    if (field != std::string::npos) std::from_chars(&line[field + kPid.size()], &line[line.size()], pid);
    if (starts && pid > 0) unfinished.insert(pid);
    if (!starts) unfinished.erase(pid);
  }
  if (unfinished.empty()) return Fate::ended;
  return std::ranges::any_of(unfinished, [](pid_t pid) { return kill(pid, 0) == 0; }) ? Fate::running : Fate::died;
}

/// A marker file saves reading the log again at each later run, until the log grows.
Fate fate_of(const fs::path& run) {
  std::error_code error;
  const fs::file_time_type logged = fs::last_write_time(run / kLogName, error);
  if (error) {  // its program may yet make its first call
    const bool recent = fs::last_write_time(run, error) > fs::file_time_type::clock::now() - kLongestWaitForLog;
    return recent ? Fate::running : Fate::ended;
  }
  if (fs::last_write_time(run / "died", error) > logged) return Fate::died;
  if (fs::last_write_time(run / "ended", error) > logged) return Fate::ended;
  const Fate fate = fate_in_log(run / kLogName);
  if (fate != Fate::running) std::ofstream(run / (fate == Fate::died ? "died" : "ended")).put('\n');
  return fate;
}

void remove_old_runs(const fs::path& runs) {
  size_t ended = 1;  // the run that is starting
  size_t died = 0;
  for (const fs::path& run : run_folders(runs)) {
    const Fate fate = fate_of(run);
    if (fate == Fate::running) continue;
    std::error_code ignored;
    if (++(fate == Fate::died ? died : ended) > kRunsKept) fs::remove_all(run, ignored);
  }
}

}  // namespace

std::string state_folder() { return user_folder("XDG_STATE_HOME", ".local/state"); }
std::string cache_folder() { return user_folder("XDG_CACHE_HOME", ".cache"); }

std::string default_log_path(const std::string& run) {
  const fs::path runs = runs_folder();
  if (runs.empty() || !make_folder(runs)) return "";
  std::string name = run;  // from the environment, so it may hold anything
  std::ranges::replace_if(name, [](char letter) { return letter == '/' || letter == '.'; }, '_');
  const fs::path folder = runs / name;
  if (mkdir(folder.c_str(), kPrivate) == 0) remove_old_runs(runs);
  return make_folder(folder) ? (folder / kLogName).string() : "";
}

std::vector<std::string> default_logs() {
  std::vector<std::string> logs;
  for (const fs::path& run : run_folders(runs_folder())) {
    std::error_code ignored;
    if (fs::is_regular_file(run / kLogName, ignored)) logs.push_back(run / kLogName);
  }
  return logs;
}

}  // namespace clvet
