// These hooks of the allocator and of mmap run in every process that loads clvet, from before its constructors on.
//
// They reach a sanitizer's allocator by a tail call, because LeakSanitizer and its suppressions go by the caller.
#include <cerrno>
#include <cstdarg>
#include <cstring>

#include "layer/host/address_space/pages.hpp"
#include "layer/host/deallocation.hpp"
#include "layer/host/heap.hpp"

#ifndef CLVET_SANITIZED

namespace {

using clvet::ByteRange;
namespace host = clvet::host;

__attribute__((constructor)) void look_up_libc_early() { host::next_libc(); }

template <class... Alignment>
[[gnu::always_inline]] inline void* allocate_aligned(auto function, size_t size, Alignment... alignment) {
  if (!host::lists_blocks(host::next_libc())) return function(alignment..., size);
  return host::allocated(function(alignment..., size), size, host::Contents::undefined);
}

[[gnu::always_inline]] inline void* own_pages_if_wanted(size_t size) {
  return host::own_page_blocks_left.load(std::memory_order_relaxed) > 0 ? host::allocate_own_pages(size) : nullptr;
}

/// A driver allocates many times for each call, so the hooks pass that on before they need a stack frame.
[[gnu::always_inline]] inline const host::Libc* libc_if_unlisted() {
  return host::is_for_application() ? nullptr : host::known_libc.load(std::memory_order_acquire);
}

[[gnu::noinline]] void* allocate(size_t size) noexcept {
  const host::Libc& libc = host::next_libc();
  if (!host::lists_blocks(libc)) return libc.malloc(size);
  void* block = own_pages_if_wanted(size);
  return host::allocated(block != nullptr ? block : libc.malloc(size), size, host::Contents::undefined);
}

[[gnu::noinline]] void* allocate_zeroed(size_t count, size_t each) noexcept {
  const host::Libc& libc = host::next_libc();
  if (!host::lists_blocks(libc)) return libc.calloc(count, each);
  size_t size = 0;
  if (__builtin_mul_overflow(count, each, &size)) return libc.calloc(count, each);
  void* block = own_pages_if_wanted(size);
  block = block != nullptr ? std::memset(block, 0, size) : libc.calloc(count, each);
  return host::allocated(block, size, host::Contents::defined);
}

[[gnu::noinline]] int allocate_aligned_into(void** block, size_t alignment, size_t size) noexcept {
  const host::Libc& libc = host::next_libc();
  if (!host::lists_blocks(libc)) return libc.posix_memalign(block, alignment, size);
  const int error = libc.posix_memalign(block, alignment, size);
  if (error == 0) host::allocated(*block, size, host::Contents::undefined);
  return error;
}

ByteRange pages_at(const void* address, size_t size) {
  return host::pages_around(ByteRange::sized(reinterpret_cast<uintptr_t>(address), size));
}

bool is_page_start(const void* address) { return reinterpret_cast<uintptr_t>(address) % host::page_size() == 0; }

}  // namespace

CLVET_INTERPOSE void* malloc(size_t size) noexcept {
  const host::Libc* libc = libc_if_unlisted();
  return libc != nullptr ? libc->malloc(size) : allocate(size);
}

CLVET_INTERPOSE void* calloc(size_t count, size_t each) noexcept {
  const host::Libc* libc = libc_if_unlisted();
  return libc != nullptr ? libc->calloc(count, each) : allocate_zeroed(count, each);
}

CLVET_INTERPOSE void free(void* block) noexcept { host::free_block(block, __builtin_return_address(0)); }

CLVET_INTERPOSE void* realloc(void* block, size_t size) noexcept {
  const host::Libc& libc = host::next_libc();
  if (!libc.allocator_is_glibc && !host::is_early_block(block)) return libc.realloc(block, size);
  return host::reallocate_block(block, size, __builtin_return_address(0));
}

CLVET_INTERPOSE void* reallocarray(void* block, size_t count, size_t each) noexcept {
  size_t size = 0;
  // This goes through realloc, which may be the program's own.
  if (!__builtin_mul_overflow(count, each, &size)) return realloc(block, size);
  errno = ENOMEM;
  return nullptr;
}

CLVET_INTERPOSE int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
  const host::Libc* libc = libc_if_unlisted();
  return libc != nullptr ? libc->posix_memalign(block, alignment, size) : allocate_aligned_into(block, alignment, size);
}

CLVET_INTERPOSE void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return allocate_aligned(host::next_libc().aligned_alloc, size, alignment);
}

CLVET_INTERPOSE void* memalign(size_t alignment, size_t size) noexcept {
  return allocate_aligned(host::next_libc().memalign, size, alignment);
}

CLVET_INTERPOSE void* valloc(size_t size) noexcept { return allocate_aligned(host::next_libc().valloc, size); }

CLVET_INTERPOSE void* pvalloc(size_t size) noexcept {
  const size_t rounded = std::max(host::pages_around({0, size}).end, size);
  return memalign(host::page_size(), rounded);
}

/// A program that asks for a block's usable size may use all of it.
CLVET_INTERPOSE size_t malloc_usable_size(void* block) noexcept { return host::claim_usable_size(block); }

CLVET_INTERPOSE void* mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) noexcept {
  void* mapped = host::next_libc().mmap(address, size, protection, flags, file, offset);
  if (mapped == MAP_FAILED) return mapped;
  host::note_unmapped(pages_at(mapped, size));
  // Fixed pages may replace a part of something larger that clvet does not know, so their end means nothing.
  if (mapped != address || host::find_mapped_run(pages_at(mapped, size).begin - 1) ||
      host::find_mapped_run(pages_at(mapped, size).end)) {
    host::note_mapped(pages_at(mapped, size));
  }
  return mapped;
}

CLVET_INTERPOSE void* mmap64(void* address, size_t size, int protection, int flags, int file, off64_t offset) noexcept
    __attribute__((alias("mmap")));

CLVET_INTERPOSE int munmap(void* address, size_t size) noexcept {
  if (size != 0 && is_page_start(address)) {
    // Pages that a command is about to touch stay mapped, which keeps the process alive.
    if (host::report_if_in_use(pages_at(address, size), clvet::Deallocation::munmap)) return 0;
    host::note_unmapped(pages_at(address, size));
  }
  return host::next_libc().munmap(address, size);
}

CLVET_INTERPOSE void* mremap(void* address, size_t old_size, size_t size, int flags, ...) noexcept {
  va_list arguments;
  va_start(arguments, flags);
  void* wanted = (flags & (MREMAP_FIXED | MREMAP_DONTUNMAP)) != 0 ? va_arg(arguments, void*) : nullptr;
  va_end(arguments);
  void* mapped = host::next_libc().mremap(address, old_size, size, flags, wanted);
  if (mapped == MAP_FAILED) return mapped;

  const ByteRange before = pages_at(address, old_size);
  const ByteRange after = pages_at(mapped, size);
  const ByteRange lost = mapped == address ? ByteRange{after.end, before.end} : before;
  if (!lost.empty() && (flags & MREMAP_DONTUNMAP) == 0) {
    host::report_if_in_use(lost, clvet::Deallocation::mremap);
    host::note_unmapped(lost);
  }
  host::note_unmapped(after);
  host::note_mapped(after);
  return mapped;
}

#endif
