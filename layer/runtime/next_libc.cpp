#include "layer/runtime/next_libc.hpp"

#include <dlfcn.h>
#include <gnu/libc-version.h>

namespace clvet::host {
namespace {

constexpr size_t kEarlyAlignment = alignof(std::max_align_t);

constinit size_t early_used = 0;

void* early_malloc(size_t size) noexcept {
  if (size >= early_bytes.size() - early_used) return nullptr;
  void* block = &early_bytes[early_used];
  early_used += (size / kEarlyAlignment + 1) * kEarlyAlignment;
  return block;
}

void* early_calloc(size_t count, size_t size) noexcept { return early_malloc(count * size); }

bool lies_in_glibc(void* function) {
  Dl_info found{};
  Dl_info glibc{};
  return dladdr(function, &found) != 0 && dladdr(gnu_get_libc_version(), &glibc) != 0 &&
         found.dli_fbase == glibc.dli_fbase;
}

}  // namespace

void free_unless_early(void* block) noexcept {
  if (block != nullptr && !is_early_block(block)) next_libc().free(block);
}

const Libc& look_up_libc() {
  // Before glibc 2.34, dlsym allocates. There is still only one thread, since making another needs the allocator.
  libc_table.malloc = early_malloc;
  libc_table.calloc = early_calloc;
  libc_table.free = [](void*) noexcept {};
  known_libc = &libc_table;

  Libc found{};
#define CLVET_LOOK_UP(name) found.name = reinterpret_cast<decltype(found.name)>(dlsym(RTLD_NEXT, #name));
  CLVET_LIBC_FUNCTIONS(CLVET_LOOK_UP)
#undef CLVET_LOOK_UP
  found.allocator_is_glibc = lies_in_glibc(reinterpret_cast<void*>(found.malloc));
  libc_table = found;
  if (early_used == 0) free_unlisted = found.free;
  return libc_table;
}

}  // namespace clvet::host
