#include "cli/run/supervise.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "cli/support/capture.hpp"
#include "cli/support/console.hpp"

namespace clvet::cli {
namespace {

constexpr int kCannotRunStatus = 126;
constexpr int kNotFoundStatus = 127;

/// Job control reaches the whole process group, and must stop this process too.
sigset_t signals_to_handle() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int signal : {SIGTSTP, SIGTTIN, SIGTTOU}) sigdelset(&signals, signal);
  return signals;
}

/// Holds the caller's signal settings, which the program must inherit.
struct SignalState {
  sigset_t mask;
  sighandler_t on_child;
};

[[noreturn]] void become(const std::vector<std::string>& command, const SignalState& signals, pid_t parent,
                         int failure_pipe) {
  // This process cannot pass SIGKILL on, so Linux is asked to kill the program when this process dies.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) raise(SIGKILL);
  signal(SIGCHLD, signals.on_child);
  sigprocmask(SIG_SETMASK, &signals.mask, nullptr);

  const int error = execute(command);
  [[maybe_unused]] const ssize_t written = write(failure_pipe, &error, sizeof error);
  _exit(error == ENOENT ? kNotFoundStatus : kCannotRunStatus);
}

/// When the program closes its end of a pipe, the other end must see that.
void let_go_of_streams() {
  const int null = open("/dev/null", O_RDWR);
  if (null < 0) return;
  dup2(null, STDIN_FILENO);
  dup2(null, STDOUT_FILENO);
  if (null > STDERR_FILENO) close(null);
}

void pass_on(const siginfo_t& signal, pid_t child) {
  // The terminal sends these to the whole group, so the program has already received them.
  const bool from_keyboard = signal.si_code == SI_KERNEL && (signal.si_signo == SIGINT || signal.si_signo == SIGQUIT);
  const bool from_program = signal.si_code <= 0 && signal.si_pid == child;
  if (signal.si_signo == SIGCHLD || from_keyboard || from_program) return;
  if (signal.si_code == SI_QUEUE) {
    sigqueue(child, signal.si_signo, signal.si_value);
  } else {
    kill(child, signal.si_signo);
  }
}

int wait_passing_signals(pid_t child, const sigset_t& handled) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    if (sigwaitinfo(&handled, &signal) > 0) pass_on(signal, child);
  }
  return status;
}

}  // namespace

Ending supervise(const std::vector<std::string>& command) {
  const sigset_t handled = signals_to_handle();
  SignalState inherited{.on_child = signal(SIGCHLD, SIG_DFL)};
  sigprocmask(SIG_BLOCK, &handled, &inherited.mask);

  std::array<int, 2> failure_pipe{};
  const pid_t parent = getpid();
  const pid_t child = pipe2(failure_pipe.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw Misuse(fmt::format("cannot start a process: {}", strerror(errno)));
  if (child == 0) become(command, inherited, parent, failure_pipe[1]);

  close(failure_pipe[1]);
  int error = 0;
  const bool started = read(failure_pipe[0], &error, sizeof error) <= 0;
  close(failure_pipe[0]);
  if (!started) say(fmt::format("cannot run '{}': {}", command.front(), strerror(error)));
  let_go_of_streams();

  // Signals stay blocked: one sent to the whole group must not cut the summary short.
  const int status = wait_passing_signals(child, handled);
  return {child, started, WIFEXITED(status) ? WEXITSTATUS(status) : 0, WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}

void die_by(int signal) {
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  _exit(128 + signal);  // the first process of a container ignores signals
}

}  // namespace clvet::cli
