#include "layer/runtime/subprocess.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <vector>

#include "common/base/files.hpp"
#include "common/base/uncancellable.hpp"
#include "common/formats/paths.hpp"
#include "layer/runtime/settings.hpp"

// This is glibc's own name for clone(), which sanitizers do not interpose.
extern "C" int __clone(int (*function)(void*), void* stack, int flags, void* argument, ...);

namespace clvet {
namespace {

// exec() would give the program a SIGCHLD for its parent, so a keeper that never execs stands between the two. Both
// share the application's memory as after vfork(), and use bare system calls to stay clear of interposers. Their
// stacks are unknown to the sanitizers, which would leave their marks on whatever is mapped there next.
struct Job {
  const char* path;
  char* const* environment;
  int input;
  int output;
  ProcessLimits limits;
  char* program_stack;
};

constexpr size_t kStackSize = size_t{128} << 10;
constexpr int kExecFailed = 127;
constexpr size_t kKernelSigsetSize = _NSIG / 8;

__attribute__((no_sanitize("address", "thread"))) int start_program(void* argument) {
  const Job& job = *static_cast<const Job*>(argument);
  syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  const rlimit memory{job.limits.memory, job.limits.memory};
  const rlimit no_core{0, 0};
  syscall(SYS_prlimit64, 0, RLIMIT_AS, &memory, nullptr);
  syscall(SYS_prlimit64, 0, RLIMIT_CORE, &no_core, nullptr);
  const char* const arguments[] = {job.path, nullptr};
  syscall(SYS_execve, job.path, arguments, job.environment);
  return kExecFailed;
}

__attribute__((no_sanitize("address", "thread"))) void arrange_descriptors(const Job& job) {
  const long input = syscall(SYS_fcntl, job.input, F_DUPFD, 3);
  const long output = syscall(SYS_fcntl, job.output, F_DUPFD, 3);
  syscall(SYS_dup3, input, 0, 0);
  syscall(SYS_dup3, output, 1, 0);
  syscall(SYS_close, 2);
  syscall(SYS_openat, AT_FDCWD, "/dev/null", O_WRONLY);
  if (syscall(SYS_close_range, 3, ~0U, 0) == 0) return;
  for (int descriptor = 3; descriptor < 1024; ++descriptor) syscall(SYS_close, descriptor);
}

__attribute__((no_sanitize("address", "thread"))) ProcessEnd await_program(pid_t program, unsigned seconds) {
  sigset_t child_signal;
  sigemptyset(&child_signal);
  sigaddset(&child_signal, SIGCHLD);
  int status = 0;
  while (syscall(SYS_wait4, program, &status, WNOHANG, nullptr) == 0) {
    const timespec limit{seconds, 0};
    if (syscall(SYS_rt_sigtimedwait, &child_signal, nullptr, &limit, kKernelSigsetSize) >= 0) continue;
    if (errno != EAGAIN) continue;
    syscall(SYS_kill, program, SIGKILL);
    syscall(SYS_wait4, program, &status, 0, nullptr);
    return ProcessEnd::timed_out;
  }
  if (!WIFEXITED(status)) return ProcessEnd::crashed;
  if (WEXITSTATUS(status) == kExecFailed) return ProcessEnd::not_started;
  return WEXITSTATUS(status) == 0 ? ProcessEnd::succeeded : ProcessEnd::failed;
}

__attribute__((no_sanitize("address", "thread"))) int keep_program(void* argument) {
  const Job& job = *static_cast<const Job*>(argument);
  syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  const unsigned long default_action[8] = {};  // All zeros is SIG_DFL in every kernel layout.
  syscall(SYS_rt_sigaction, SIGCHLD, default_action, nullptr, kKernelSigsetSize);
  arrange_descriptors(job);
  const pid_t program = __clone(start_program, job.program_stack, CLONE_VM | CLONE_VFORK | SIGCHLD, argument);
  return static_cast<int>(program < 0 ? ProcessEnd::not_started : await_program(program, job.limits.seconds));
}

}  // namespace

ProcessEnd run_process(const char* path, char* const* environment, int input, int output, ProcessLimits limits) {
  const long mapped = syscall(SYS_mmap, 0, 2 * kStackSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == -1) return ProcessEnd::not_started;
  char* stacks = reinterpret_cast<char*>(mapped);
  Job job{path, environment, input, output, limits, stacks + kStackSize};

  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, kKernelSigsetSize);
  const pid_t keeper = __clone(keep_program, stacks + 2 * kStackSize, CLONE_VM | CLONE_VFORK, &job);
  int status = 0;
  const bool reaped = keeper > 0 && syscall(SYS_wait4, keeper, &status, __WALL, nullptr) == keeper;
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, nullptr, kKernelSigsetSize);
  syscall(SYS_munmap, stacks, 2 * kStackSize);

  if (!reaped) return ProcessEnd::not_started;
  return WIFEXITED(status) ? static_cast<ProcessEnd>(WEXITSTATUS(status)) : ProcessEnd::crashed;
}

ProcessResult run_private_program(std::string_view name, std::string_view input, ProcessLimits limits) {
  const Uncancellable uncancellable;
  const Descriptor request(memfd_create("clvet", MFD_CLOEXEC));
  const Descriptor response(memfd_create("clvet", MFD_CLOEXEC));
  if (!request || !response || !write_all(*request, input)) return {};
  lseek(*request, 0, SEEK_SET);

  std::string library_folders = "LD_LIBRARY_PATH=" + environment_value("LD_LIBRARY_PATH");
  char* const environment[] = {library_folders.data(), nullptr};
  ProcessResult result;
  result.end = run_process(private_file(name).c_str(), environment, *request, *response, limits);
  lseek(*response, 0, SEEK_SET);
  result.output = read_all(*response).value_or("");
  return result;
}

}  // namespace clvet
