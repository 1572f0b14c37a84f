// These calls are hooked because the kernel fails them on a guard page, where the processor would fault.
#include <algorithm>
#include <climits>
#include <span>

#include "layer/host/guard/guard_pages.hpp"
#include "layer/host/guard/process.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/runtime/next_libc.hpp"
#include "layer/runtime/safe_memory.hpp"

#ifndef CLVET_SANITIZED

namespace {

using clvet::CpuAccess;
using clvet::guard::unprotect_for_syscall;

__attribute__((constructor)) void prepare_guards_early() { clvet::catch_exceptions(clvet::guard::prepare_process); }

void fills(const void* memory, size_t size) { unprotect_for_syscall(memory, size, CpuAccess::write); }
void sends(const void* memory, size_t size) { unprotect_for_syscall(memory, size, CpuAccess::read); }

/// A wild list must fail in the kernel, as it would have.
void unprotect_list(const iovec* list, size_t count, CpuAccess access) {
  for (size_t index = 0; clvet::guard::guard_count != 0 && index < std::min<size_t>(count, IOV_MAX); ++index) {
    if (const auto piece = clvet::try_read<iovec>(list + index))
      unprotect_for_syscall(piece->iov_base, piece->iov_len, access);
  }
}

void fills_list(const iovec* list, size_t count) { unprotect_list(list, count, CpuAccess::write); }

void fills_message(const msghdr* message) {
  const auto copy = clvet::guard::guard_count != 0 ? clvet::try_read<msghdr>(message) : std::nullopt;
  if (copy) fills_list(copy->msg_iov, copy->msg_iovlen);
}

}  // namespace

// Each has a name of its own in C++, since _FORTIFY_SOURCE defines the real one inline.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CLVET_HOOK_AS(symbol, name, parameters, arguments, preparation)                           \
  CLVET_INTERPOSE auto clvet_hook_##symbol parameters->decltype(name arguments) __asm__(#symbol); \
  auto clvet_hook_##symbol parameters->decltype(name arguments) {                                 \
    preparation;                                                                                  \
    return clvet::host::next_libc().name arguments;                                               \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define CLVET_HOOK(name, ...) CLVET_HOOK_AS(name, name, __VA_ARGS__)
#define CLVET_HOOK_TWICE(name, large_file_name, ...) \
  CLVET_HOOK_AS(name, name, __VA_ARGS__)             \
  CLVET_HOOK_AS(large_file_name, name, __VA_ARGS__)

// clang-format off
CLVET_HOOK(read, (int file, void* to, size_t size), (file, to, size), fills(to, size))
CLVET_HOOK(__read_chk, (int file, void* to, size_t size, size_t room), (file, to, size, room), fills(to, size))
CLVET_HOOK_TWICE(pread, pread64, (int file, void* to, size_t size, off_t at), (file, to, size, at), fills(to, size))
CLVET_HOOK_TWICE(__pread_chk, __pread64_chk, (int file, void* to, size_t size, off_t at, size_t room),
                 (file, to, size, at, room), fills(to, size))
CLVET_HOOK(readv, (int file, const iovec* list, int count), (file, list, count), fills_list(list, count))
CLVET_HOOK_TWICE(preadv, preadv64, (int file, const iovec* list, int count, off_t at), (file, list, count, at),
                 fills_list(list, count))
CLVET_HOOK_TWICE(preadv2, preadv64v2, (int file, const iovec* list, int count, off_t at, int flags),
                 (file, list, count, at, flags), fills_list(list, count))
CLVET_HOOK_TWICE(aio_read, aio_read64, (aiocb* request), (request),
                 fills(const_cast<void*>(request->aio_buf), request->aio_nbytes))

CLVET_HOOK(recv, (int socket, void* to, size_t size, int flags), (socket, to, size, flags), fills(to, size))
CLVET_HOOK(__recv_chk, (int socket, void* to, size_t size, size_t room, int flags), (socket, to, size, room, flags),
           fills(to, size))
CLVET_HOOK(recvfrom, (int socket, void* to, size_t size, int flags, sockaddr* peer, socklen_t* length),
           (socket, to, size, flags, peer, length), fills(to, size))
CLVET_HOOK(__recvfrom_chk, (int socket, void* to, size_t size, size_t room, int flags, sockaddr* peer, socklen_t* length),
           (socket, to, size, room, flags, peer, length), fills(to, size))
CLVET_HOOK(recvmsg, (int socket, msghdr* message, int flags), (socket, message, flags), fills_message(message))
CLVET_HOOK(getrandom, (void* to, size_t size, unsigned flags), (to, size, flags), fills(to, size))
CLVET_HOOK(process_vm_readv, (pid_t pid, const iovec* list, size_t count, const iovec* far, size_t far_count, size_t flags),
           (pid, list, count, far, far_count, flags), fills_list(list, count))

CLVET_HOOK(fread, (void* to, size_t each, size_t count, FILE* file), (to, each, count, file), fills(to, each * count))
CLVET_HOOK(fread_unlocked, (void* to, size_t each, size_t count, FILE* file), (to, each, count, file),
           fills(to, each * count))
CLVET_HOOK(__fread_chk, (void* to, size_t room, size_t each, size_t count, FILE* file), (to, room, each, count, file),
           fills(to, each * count))
CLVET_HOOK(__fread_unlocked_chk, (void* to, size_t room, size_t each, size_t count, FILE* file),
           (to, room, each, count, file), fills(to, each * count))

CLVET_HOOK(write, (int file, const void* from, size_t size), (file, from, size), sends(from, size))
CLVET_HOOK_TWICE(pwrite, pwrite64, (int file, const void* from, size_t size, off_t at), (file, from, size, at),
                 sends(from, size))
CLVET_HOOK(writev, (int file, const iovec* list, int count), (file, list, count), unprotect_list(list, count, CpuAccess::read))
CLVET_HOOK(send, (int socket, const void* from, size_t size, int flags), (socket, from, size, flags), sends(from, size))
CLVET_HOOK(fwrite, (const void* from, size_t each, size_t count, FILE* file), (from, each, count, file),
           sends(from, each * count))
// clang-format on

#endif
