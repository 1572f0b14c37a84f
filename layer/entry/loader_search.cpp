#include <dlfcn.h>

#include <atomic>

#include "common/api/loader_table.hpp"
#include "layer/entry/routes.hpp"
#include "layer/report/terminal.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet {
namespace {

/// Returns the library in which `scope` finds OpenCL, unless that is this one.
void* loader_seen_from(void* scope) {
  Dl_info found{};
  Dl_info ours{};
  if (scope == nullptr || dladdr(dlsym(scope, "clGetPlatformIDs"), &found) == 0) return nullptr;
  dladdr(reinterpret_cast<void*>(&loader_seen_from), &ours);
  return found.dli_fbase == ours.dli_fbase ? nullptr : dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

void* find_loader(const void* caller) {
  if (loader_seen_from(RTLD_NEXT) != nullptr) return RTLD_NEXT;
  // A module that was opened privately, such as one of Python's, has the loader among its own dependencies.
  Dl_info module{};
  if (dladdr(caller, &module) != 0) {
    if (void* loader = loader_seen_from(dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD))) return loader;
  }
  return dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL);
}

}  // namespace

const Dispatch& find_loader_behind_exports(const void* caller) {
  const Dispatch* known = nullptr;
  // No lock is held here, because dlopen takes one that a thread in a library's constructor already holds.
  const Inside inside;
  void* loader = find_loader(caller);
  if (loader == nullptr) warn("no OpenCL loader (libOpenCL.so.1) was found, so every OpenCL call will fail");
  exports_loader.compare_exchange_strong(known, new Dispatch(read_loader_table(loader)));
  return *exports_loader.load();
}

}  // namespace clvet
