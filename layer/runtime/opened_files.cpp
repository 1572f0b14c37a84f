#include "layer/runtime/opened_files.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <set>
#include <string_view>

#include "common/base/errno_kept.hpp"
#include "common/base/text.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet {
namespace {

constexpr auto kSystemFolders = std::to_array<std::string_view>({"/proc/", "/sys/", "/dev/", "/etc/", "/run/"});

/// The paths follow each other, each with its NUL. A torn one does no harm, since a path is only a candidate.
constinit std::array<std::atomic<char>, 256 << 10> path_ring{};
constinit std::atomic<uint64_t> path_ring_end{0};

bool may_hold_kernel(std::string_view path) {
  if (std::ranges::any_of(kSystemFolders, [&](std::string_view folder) { return path.starts_with(folder); }))
    return false;
  // The compiled form of a module leads to its source, but installed modules come by the thousand.
  if (path.ends_with(".pyc")) return path.find("/lib/python") == std::string_view::npos;
  return !path.ends_with(".so") && !path.ends_with(".mo");
}

/// Turns "a/__pycache__/b.cpython-311.pyc" into "a/b.py".
std::string source_behind(std::string_view path) {
  const size_t folder = path.rfind("__pycache__/");
  if (folder == std::string_view::npos) return std::string(path);
  const std::string_view name = base_name(path);
  return std::string(path.substr(0, folder)).append(name.substr(0, name.find('.'))) + ".py";
}

}  // namespace

void note_opened_file(const char* path) {
  if (this_thread.inside || !may_hold_kernel(path)) return;
  std::array<char, 1024> buffer;
  std::string_view folder;
  if (path[0] != '/') {
    const ErrnoKept errno_kept;
    const long length = syscall(SYS_getcwd, buffer.data(), buffer.size());
    if (length <= 0) return;
    buffer[length - 1] = '/';
    folder = {buffer.data(), static_cast<size_t>(length)};
  }
  const std::string_view name(path, std::string_view(path).size() + 1);
  uint64_t at = path_ring_end.fetch_add(folder.size() + name.size());
  for (const std::string_view part : {folder, name}) {
    for (const char letter : part) path_ring[at++ % path_ring.size()].store(letter, std::memory_order_relaxed);
  }
}

uint64_t mark_of_opened_files() { return path_ring_end.load(std::memory_order_relaxed); }

std::vector<std::string> files_opened_before(uint64_t mark) {
  const uint64_t end = mark_of_opened_files();
  std::string text;
  for (uint64_t at = end - std::min<uint64_t>(end, path_ring.size()); at < mark; ++at) {
    text += path_ring[at % path_ring.size()].load(std::memory_order_relaxed);
  }
  const std::vector<std::string_view> paths = split(text, '\0');
  std::vector<std::string> latest_first;
  std::set<std::string_view> seen;
  for (auto path = paths.rbegin(); path != paths.rend(); ++path) {
    if (path->starts_with('/') && seen.insert(*path).second) latest_first.push_back(source_behind(*path));
  }
  return latest_first;
}

}  // namespace clvet
