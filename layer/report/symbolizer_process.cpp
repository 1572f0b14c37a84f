#include "layer/report/symbolizer_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/base/files.hpp"
#include "common/base/uncancellable.hpp"
#include "common/formats/paths.hpp"
#include "common/formats/symbol_protocol.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/runtime/subprocess.hpp"

namespace clvet {
namespace {

constexpr const char* kSymbolizerProgram = "clvet-symbolize";
constexpr ProcessLimits kSymbolizerLimits{.seconds = kSymbolizerSeconds, .memory = uint64_t{16} << 30};
constexpr unsigned kStartsBeforeKeeping = 8;

/// A detached process becomes the child of such a process, which would then see it in wait().
bool adopts_orphans() {
  int is_subreaper = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
  return is_subreaper != 0 || getpid() == 1;
}

/// This is a socket to a detached symbolizer, which exits when the socket closes.
class SymbolizerConnection {
 public:
  /// The application may have closed the descriptor and reused its number, and a forked child must not share it.
  bool is_usable() const { return owner_ == getpid() && holds_socket(); }

  void open() {
    // The application expects the low numbers for its own files.
    constexpr int kLowestDescriptor = 200;
    close();
    std::array<int, 2> ends{};
    if (adopts_orphans() || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
    const Descriptor ours(ends[0]);
    const Descriptor theirs(ends[1]);
    const timeval patience{.tv_sec = kSymbolizerSeconds};
    setsockopt(*ours, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (fstat(*ours, &identity_) != 0 || !start_detached(*theirs)) return;
    socket_ = fcntl(*ours, F_DUPFD_CLOEXEC, kLowestDescriptor);
    owner_ = getpid();
  }

  void close() {
    if (holds_socket()) ::close(socket_);
    socket_ = -1;
  }

  /// It asks one line at a time, so that neither side waits for room in the socket.
  std::optional<std::string> ask(std::string_view requests) const {
    std::string answers;
    while (!requests.empty()) {
      const std::string_view line = requests.substr(0, requests.find('\n') + 1);
      requests.remove_prefix(line.size());
      if (!write_all(socket_, line) || !append_answer(answers)) return std::nullopt;
    }
    return answers;
  }

 private:
  static bool start_detached(int socket) {
    std::string library_folders = "LD_LIBRARY_PATH=" + environment_value("LD_LIBRARY_PATH");
    std::string detach = std::string(kSymbolizerDetaches) + "=1";
    const std::array<char*, 3> environment{library_folders.data(), detach.data(), nullptr};
    const std::string path = private_file(kSymbolizerProgram);
    return run_process(path.c_str(), environment.data(), socket, socket, kSymbolizerLimits) == ProcessEnd::succeeded;
  }

  bool holds_socket() const {
    struct stat now{};
    return fstat(socket_, &now) == 0 && now.st_dev == identity_.st_dev && now.st_ino == identity_.st_ino;
  }

  bool append_answer(std::string& answers) const {
    const size_t earlier = answers.size();
    std::array<char, 1024> block{};
    while (answers.size() == earlier || !answers.ends_with("\n\n")) {
      const ssize_t size = read(socket_, block.data(), block.size());
      if (size < 0 && errno == EINTR) continue;
      if (size <= 0) return false;
      answers.append(block.data(), size);
    }
    return true;
  }

  int socket_ = -1;
  pid_t owner_ = 0;
  struct stat identity_{};
};

constinit SymbolizerConnection kept_symbolizer;
constinit unsigned symbolizer_starts = 0;

}  // namespace

std::string run_symbolizer(const std::string& requests) {
  const Uncancellable uncancellable;
  if (!kept_symbolizer.is_usable() && ++symbolizer_starts > kStartsBeforeKeeping) {
    symbolizer_starts = 0;
    kept_symbolizer.open();
  }
  if (kept_symbolizer.is_usable()) {
    if (std::optional<std::string> answers = kept_symbolizer.ask(requests)) return std::move(*answers);
    kept_symbolizer.close();
  }
  return run_private_program(kSymbolizerProgram, requests, kSymbolizerLimits).output;
}

}  // namespace clvet
