#include "layer/postmortem/recorder/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstring>

#include "common/base/files.hpp"
#include "common/base/forever.hpp"
#include "layer/postmortem/recorder/recorder.hpp"
#include "layer/report/log_file.hpp"
#include "layer/report/terminal.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet::recorder {
namespace {

constexpr int kReadWrite = PROT_READ | PROT_WRITE;
constexpr int kNamesTried = 100;

constinit uint64_t first_nanosecond = 0;

std::string& file_path() {
  static Forever<std::string> path;
  return *path;
}

template <class Clock>
uint64_t nanoseconds_of() {
  return std::chrono::duration_cast<std::chrono::nanoseconds>(Clock::now().time_since_epoch()).count();
}

/// A process that calls exec keeps its id, so the name may be taken.
int create_beside_log(std::string& path) {
  for (int attempt = 0; attempt < kNamesTried; ++attempt) {
    path = fmt::format("{}.{}{}.rec", log_path(), getpid(), attempt == 0 ? "" : fmt::format("-{}", attempt));
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor >= 0 || errno != EEXIST) return descriptor;
  }
  return -1;
}

/// Takes the disk's blocks now, because a store into a hole of a full disk raises SIGBUS.
int reserve_blocks(int descriptor) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < sizeof(File)) return EFBIG;
  return posix_fallocate(descriptor, 0, sizeof(File));
}

/// A new mapping replaces the old one, because calls in progress point into it.
void* map_in_place(int flags, int descriptor) {
  return mmap(file, sizeof(File), kReadWrite, file != nullptr ? flags | MAP_FIXED : flags, descriptor, 0);
}

void* map_new_file(std::string& path) {
  struct stat log{};
  const bool is_stream = lstat(log_path().c_str(), &log) == 0 && !S_ISREG(log.st_mode) &&
                         (log_path().starts_with("/dev/") || log_path().starts_with("/proc/") || S_ISFIFO(log.st_mode));
  if (log_path().empty() || is_stream) return MAP_FAILED;
  const Descriptor descriptor(create_beside_log(path));
  if (!descriptor) return MAP_FAILED;  // The log is about to fail too, and says why.

  int error = reserve_blocks(*descriptor);
  if (error == 0) {
    void* mapped = map_in_place(MAP_SHARED, *descriptor);
    if (mapped != MAP_FAILED) return mapped;
    error = errno;
  }
  unlink(path.c_str());
  // On a disk that is quite full, the log's own warning is enough.
  const Descriptor probe(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  const bool has_room_for_log = probe && write_all(*probe, "\n");
  unlink(path.c_str());
  if (has_room_for_log) warn(fmt::format("there is no flight recorder in {}: {}", path, std::strerror(error)));
  return MAP_FAILED;
}

template <class Entry, size_t Count>
Table table_of(const std::array<Entry, Count>& entries) {
  const auto offset = reinterpret_cast<const char*>(&entries) - reinterpret_cast<const char*>(file);
  return {static_cast<uint64_t>(offset), sizeof(Entry), Count};
}

void write_header() {
  Header& header = file->header;
  header.magic = kMagic;
  header.version = kVersion;
  header.pid = getpid();
  header.tables = {table_of(file->calls), table_of(file->commands), table_of(file->objects), table_of(file->notes)};
  gethostname(header.host.data(), header.host.size() - 1);
  process_identity(header.pid).copy(header.identity.data(), header.identity.size() - 1);
  header.started = nanoseconds_of<std::chrono::system_clock>();
  first_nanosecond = nanoseconds_of<std::chrono::steady_clock>();
  first_tick = read_ticks();
  next_calibration = 0;
}

}  // namespace

void open_file() {
  std::string& path = file_path();
  void* mapped = map_new_file(path);
  if (mapped == MAP_FAILED) {
    path.clear();
    mapped = map_in_place(MAP_PRIVATE | MAP_ANONYMOUS, -1);
  }
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  file = static_cast<File*>(mapped);
  // Every twelfth of the first calls would otherwise take a page fault, which shows in the time of a short kernel.
  madvise(file, offsetof(File, objects), MADV_POPULATE_WRITE);
  write_header();
  set_recorder_path(path);
}

void remove_file() {
  if (!file_path().empty()) unlink(file_path().c_str());
}

void record_death(int signal, uint64_t address) {
  if (file == nullptr) return;
  file->header.fault_address = address;
  file->header.signal_thread = this_thread.number;
  file->header.signal = signal;
}

bool rescue_file(const siginfo_t& info, const ucontext_t& /*context*/) {
  const uintptr_t offset = reinterpret_cast<uintptr_t>(info.si_addr) - reinterpret_cast<uintptr_t>(file);
  if (info.si_signo != SIGBUS || file == nullptr || offset >= sizeof(File)) return false;
  return map_in_place(MAP_PRIVATE | MAP_ANONYMOUS, -1) != MAP_FAILED;
}

void calibrate(uint64_t ticks) {
  next_calibration.store(2 * ticks, std::memory_order_relaxed);
  const uint64_t elapsed = nanoseconds_of<std::chrono::steady_clock>() - first_nanosecond;
  std::atomic_ref(file->header.tick_length)
      .store(static_cast<double>(elapsed) / static_cast<double>(ticks), std::memory_order_relaxed);
}

}  // namespace clvet::recorder
