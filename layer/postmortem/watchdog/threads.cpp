#include "layer/postmortem/watchdog/threads.hpp"

#include <dirent.h>
#include <fmt/format.h>
#include <linux/futex.h>
#include <sys/syscall.h>

#include <array>
#include <cstdlib>

#include "common/base/files.hpp"
#include "layer/runtime/quirks.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet::watchdog {
namespace {

std::string thread_file(pid_t thread, const char* name) {
  return read_whole_file(fmt::format("/proc/self/task/{}/{}", thread, name)).value_or("");
}

/// Gives the system call that a thread is in, and its first four arguments. All are 0 while it runs.
std::array<uint64_t, 5> system_call_of(pid_t thread) {
  const std::string text = thread_file(thread, "syscall");
  std::array<uint64_t, 5> words{};
  char* next = const_cast<char*>(text.c_str());
  for (uint64_t& word : words) word = std::strtoull(next, &next, 0);
  return words;
}

/// A wait on a lock, a condition or a join with no time limit can be ended only by a thread of this process.
bool waits_for_another_thread(pid_t thread, const ThreadIds& all) {
  const auto [call, address, operation, value, time_limit] = system_call_of(thread);
  const int command = static_cast<int>(operation) & FUTEX_CMD_MASK;
  if (call != SYS_futex || time_limit != 0 || (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET)) return false;
  return (operation & FUTEX_PRIVATE_FLAG) != 0 || all.contains(static_cast<pid_t>(value));
}

}  // namespace

ThreadIds list_threads() {
  ThreadIds threads;
  DIR* folder = opendir("/proc/self/task");
  if (folder == nullptr) return threads;
  while (const dirent* entry = readdir(folder)) {
    if (const long id = std::strtol(entry->d_name, nullptr, 10); id > 0) threads.insert(id);
  }
  closedir(folder);
  return threads;
}

std::optional<std::string> describe_idle_threads(const ThreadIds& blocked, const ThreadIds& of_drivers) {
  const ThreadIds all = list_threads();
  if (all.empty()) return std::nullopt;
  std::string description;
  for (const pid_t thread : all) {
    if (blocked.contains(thread)) continue;
    const std::string name = thread_file(thread, "comm");
    if (name == std::string(kOwnThreadName) + "\n" || quirks::is_driver_thread(name)) continue;
    const std::string status = thread_file(thread, "status");
    if (status.find("State:\tZ") != std::string::npos) continue;
    // A busy thread of a driver may be on its way to a callback.
    if (of_drivers.contains(thread) && status.find("State:\tR") == std::string::npos) continue;
    const size_t switches = status.find("voluntary_ctxt_switches");
    if (switches == std::string::npos || !waits_for_another_thread(thread, all)) return std::nullopt;
    description += fmt::format("{} {}", thread, status.substr(switches));
  }
  return description;
}

}  // namespace clvet::watchdog
