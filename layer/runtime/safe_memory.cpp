#include "layer/runtime/safe_memory.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "common/base/errno_kept.hpp"
#include "common/base/uncancellable.hpp"

namespace clvet {
namespace {

/// Some sandboxes forbid process_vm_readv, but the kernel also checks what is written to a pipe.
bool read_through_pipe(char* destination, const char* source, size_t size) {
  const Uncancellable uncancellable;
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return false;
  size_t done = 0;
  while (done < size) {
    const auto chunk = static_cast<long>(std::min<size_t>(size - done, PIPE_BUF));
    if (syscall(SYS_write, ends[1], source + done, chunk) != chunk) break;
    if (syscall(SYS_read, ends[0], destination + done, chunk) != chunk) break;
    done += chunk;
  }
  close(ends[0]);
  close(ends[1]);
  return done == size;
}

}  // namespace

bool try_read(void* destination, const void* source, size_t size) {
  const ErrnoKept errno_kept;
  const iovec to{destination, size};
  const iovec from{const_cast<void*>(source), size};
  const long count = syscall(SYS_process_vm_readv, getpid(), &to, 1, &from, 1, 0);
  bool whole = count == static_cast<long>(size);
  if (count < 0 && errno != EFAULT) {
    whole = read_through_pipe(static_cast<char*>(destination), static_cast<const char*>(source), size);
  }
  return whole;
}

}  // namespace clvet
