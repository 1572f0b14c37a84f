#include "common/base/files.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>

#include "common/base/uncancellable.hpp"

namespace clvet {
namespace {

/// Takes back the signal that a failed write raised, before it is unblocked.
void swallow_signal_of(int error) {
  if (error != EPIPE && error != EFBIG) return;
  sigset_t raised;
  sigemptyset(&raised);
  sigaddset(&raised, error == EPIPE ? SIGPIPE : SIGXFSZ);
  const timespec at_once{};
  sigtimedwait(&raised, nullptr, &at_once);
}

}  // namespace

Descriptor::~Descriptor() {
  const int saved_errno = errno;
  if (descriptor_ >= 0) close(descriptor_);
  errno = saved_errno;
}

bool write_all(int descriptor, std::string_view bytes) {
  const Uncancellable uncancellable;
  sigset_t deadly;
  sigset_t before;
  sigemptyset(&deadly);
  sigaddset(&deadly, SIGPIPE);
  sigaddset(&deadly, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &deadly, &before);
  int error = 0;
  while (!bytes.empty() && error == 0) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  swallow_signal_of(error);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (error != 0) errno = error;
  return error == 0;
}

std::optional<std::string> read_all(int descriptor, size_t limit) {
  struct stat status{};
  const size_t expected = fstat(descriptor, &status) == 0 ? status.st_size : 0;
  std::string bytes(std::max<size_t>(std::min(expected, limit) + 1, 4096), '\0');
  size_t filled = 0;
  while (filled <= limit) {
    if (filled == bytes.size()) bytes.resize(2 * filled);
    const ssize_t count = read(descriptor, bytes.data() + filled, bytes.size() - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return std::nullopt;
    if (count > 0) filled += count;
  }
  bytes.resize(filled);
  return bytes;
}

std::optional<std::string> read_whole_file(const std::string& path, size_t limit) {
  const Uncancellable uncancellable;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file ? read_all(*file, limit) : std::nullopt;
}

std::string working_directory() {
  char path[PATH_MAX];
  return getcwd(path, sizeof path) != nullptr ? path : "";
}

}  // namespace clvet
