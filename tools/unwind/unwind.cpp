// This module brings libunwind in, and shows packaging tools that clvet needs it. The layer opens it privately.
//
// libunwind tests an address by writing it to a pipe that it opened at its start. Once an application has closed all
// descriptors, that would read, write and close the application's own files, so it gets another way to read memory.
#include <dlfcn.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>

extern "C" int unw_backtrace(void** addresses, int room);

namespace {

/// This mirrors the start of unw_accessors_t, because libunwind's headers cannot be installed beside LLVM's.
struct Accessors {
  void* find_proc_info;
  void* put_unwind_info;
  void* get_dyn_info_list_addr;
  int (*access_mem)(void* space, uintptr_t address, uintptr_t* value, int write, void* argument);
};

constexpr uintptr_t kSmallestPage = 4096;

bool is_readable(uintptr_t address) {
  static thread_local std::array<uintptr_t, 8> readable_pages{};
  const uintptr_t page = address / kSmallestPage;
  uintptr_t& known = readable_pages[page % readable_pages.size()];
  if (page == 0 || page == known) return page != 0;
  // Linux reads the new signal mask before it refuses the operation, so the error tells whether the address is
  // readable.
  const int saved_errno = errno;
  const bool readable = syscall(SYS_rt_sigprocmask, ~0, address, nullptr, sizeof(uint64_t)) != 0 && errno == EINVAL;
  errno = saved_errno;
  if (readable) known = page;
  return readable;
}

int access_memory(void* /*space*/, uintptr_t address, uintptr_t* value, int write, void* /*argument*/) {
  if (address % sizeof *value != 0 && !is_readable(address + sizeof *value - 1)) return -1;
  if (!is_readable(address)) return -1;
  auto* word = reinterpret_cast<uintptr_t*>(address);
  std::memcpy(write != 0 ? word : value, write != 0 ? value : word, sizeof *value);
  return 0;
}

/// libunwind's symbols carry the name of the processor.
void* find_symbol(const char* prefix, const char* name) {
  utsname system{};
  uname(&system);
  std::array<char, 128> symbol{};
  std::snprintf(symbol.data(), symbol.size(), "%s%s_%s", prefix, system.machine, name);
  return dlsym(RTLD_DEFAULT, symbol.data());
}

}  // namespace

extern "C" __attribute__((visibility("default"))) decltype(&unw_backtrace) clvet_unwinder() {
  const auto accessors_of = reinterpret_cast<Accessors* (*)(void*)>(find_symbol("_U", "get_accessors"));
  const auto* local_space = static_cast<void**>(find_symbol("_UL", "local_addr_space"));
  if (accessors_of != nullptr && local_space != nullptr) accessors_of(*local_space)->access_mem = access_memory;
  return &unw_backtrace;
}
