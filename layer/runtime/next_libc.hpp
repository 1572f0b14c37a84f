// clvet's hooks pass calls on to these definitions, which are the C library's or those of another interposer.
#pragma once

#include <aio.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <fcntl.h>
#include <array>
#include <atomic>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

// _FORTIFY_SOURCE turns calls into these, and the headers declare them only under it.
extern "C" {
ssize_t __read_chk(int, void*, size_t, size_t);
ssize_t __pread_chk(int, void*, size_t, off_t, size_t);
ssize_t __recv_chk(int, void*, size_t, size_t, int);
ssize_t __recvfrom_chk(int, void*, size_t, size_t, int, sockaddr*, socklen_t*);
size_t __fread_chk(void*, size_t, size_t, size_t, FILE*);
size_t __fread_unlocked_chk(void*, size_t, size_t, size_t, FILE*);
}

// clang-format off
#define CLVET_LIBC_FUNCTIONS(X) \
  X(malloc) X(calloc) X(realloc) X(free) X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc) \
  X(malloc_usable_size) X(mmap) X(munmap) X(mremap) \
  X(sigaction) X(signal) X(sysv_signal) X(sigprocmask) X(pthread_sigmask) X(pthread_create) \
  X(read) X(__read_chk) X(pread) X(__pread_chk) X(readv) X(preadv) X(preadv2) \
  X(recv) X(__recv_chk) X(recvfrom) X(__recvfrom_chk) X(recvmsg) X(getrandom) X(process_vm_readv) \
  X(fread) X(fread_unlocked) X(__fread_chk) X(__fread_unlocked_chk) X(aio_read) \
  X(write) X(pwrite) X(writev) X(send) X(fwrite) \
  X(open) X(open64) X(openat) X(fopen) X(fopen64)
// clang-format on

#define CLVET_INTERPOSE extern "C" __attribute__((visibility("default")))

// A sanitizer's runtime has to be the first to see these calls, so a build of clvet with one interposes nothing.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CLVET_SANITIZED 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define CLVET_SANITIZED 1
#endif
#endif

namespace clvet::host {

struct Libc {
#define CLVET_MEMBER(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses)
  CLVET_LIBC_FUNCTIONS(CLVET_MEMBER)
#undef CLVET_MEMBER

  /// Only with glibc's allocator do blocks lie as far apart as the heap's map needs, and does `new` go through malloc.
  bool allocator_is_glibc;
};

constinit inline Libc libc_table{};
constinit inline std::atomic<const Libc*> known_libc{nullptr};
const Libc& look_up_libc();

/// The first use looks all of them up, at the latest when the library is loaded: a later look-up could wait for a
/// thread that is in dlopen.
inline const Libc& next_libc() {
  const Libc* known = known_libc.load(std::memory_order_acquire);
  return known != nullptr ? *known : look_up_libc();
}

/// The look-up itself may allocate, so this heap serves it. Its blocks are never freed.
alignas(std::max_align_t) constinit inline std::array<char, 16384> early_bytes{};

inline bool is_early_block(const void* pointer) {
  return reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(early_bytes.data()) < early_bytes.size();
}

void free_unless_early(void* block) noexcept;

/// Takes a block that clvet has not listed, or null. It is libc's own `free` while no such block needs a closer look.
constinit inline std::atomic<decltype(&::free)> free_unlisted{free_unless_early};

}  // namespace clvet::host
