#include "layer/runtime/resolved_addresses.hpp"

#include <dlfcn.h>
#include <gnu/libc-version.h>

#include "layer/runtime/modules.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet {
namespace {

ByteRange module_around(const void* address) {
  const auto module = host::find_module(reinterpret_cast<uintptr_t>(address));
  if (!module) return {};
  ByteRange bytes;
  for (const auto& segment : module->segments) {
    if (segment.p_type == PT_LOAD) bytes = bytes.hull(ByteRange::sized(segment.p_vaddr, segment.p_memsz));
  }
  return bytes.shifted(module->bias);
}

ByteRange function_at(const void* address) {
  Dl_info info{};
  void* symbol = nullptr;
  if (dladdr1(address, &info, &symbol, RTLD_DL_SYMENT) == 0 || symbol == nullptr) return {};
  return ByteRange::sized(reinterpret_cast<uintptr_t>(info.dli_saddr), static_cast<ElfW(Sym)*>(symbol)->st_size);
}

}  // namespace

void resolve_addresses() {
  resolved_addresses.libc = module_around(gnu_get_libc_version());
  // The look-up uses glibc's own handle, since a sanitizer has an abort too.
  if (void* libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD)) {
    resolved_addresses.abort = function_at(dlsym(libc, "abort"));
    resolved_addresses.abort_message = static_cast<const void* const*>(dlsym(libc, "__abort_msg"));
  }
  if (!is_preloaded()) resolved_addresses.python = module_around(dlsym(RTLD_DEFAULT, "Py_IsInitialized"));
  dlerror();  // The application may ask for its own error next.
}

}  // namespace clvet
