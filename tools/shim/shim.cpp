// The shim stands in for libOpenCL.so.1 in programs that dlopen a loader with no layer support. It loads the real
// loader, and puts clvet in front of it as a loader with such support would.
#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "common/api/loader_table.hpp"

namespace {

using clvet::Dispatch;
using Folders = std::vector<std::string>;

constexpr const char* kLoaderName = "libOpenCL.so.1";

std::string own_path() {
  Dl_info info{};
  return dladdr(reinterpret_cast<void*>(&own_path), &info) != 0 ? info.dli_fname : "";
}

/// Lists where the dynamic linker would look on behalf of a module, apart from its cache.
Folders search_folders(const char* module) {
  void* handle = dlopen(module, RTLD_LAZY | RTLD_NOLOAD);
  Dl_serinfo sizes{};
  if (handle == nullptr || dlinfo(handle, RTLD_DI_SERINFOSIZE, &sizes) != 0) return {};
  std::vector<Dl_serinfo> room(sizes.dls_size / sizeof sizes + 1, sizes);
  dlinfo(handle, RTLD_DI_SERINFO, room.data());
  const Dl_serpath* paths = room.front().dls_serpath;
  Folders folders;
  for (unsigned index = 0; index < sizes.dls_cnt; ++index) folders.emplace_back(paths[index].dls_name);
  dlclose(handle);
  return folders;
}

int collect_if_it_needs_loader(dl_phdr_info* module, size_t /*size*/, void* names) {
  for (const ElfW(Phdr)* segment = module->dlpi_phdr; segment != module->dlpi_phdr + module->dlpi_phnum; ++segment) {
    if (segment->p_type != PT_DYNAMIC) continue;
    const auto* entries = reinterpret_cast<const ElfW(Dyn)*>(module->dlpi_addr + segment->p_vaddr);
    uintptr_t strings = 0;
    for (const ElfW(Dyn)* entry = entries; entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
    }
    if (strings < module->dlpi_addr) strings += module->dlpi_addr;
    for (const ElfW(Dyn)* entry = entries; entry->d_tag != DT_NULL; ++entry) {
      const auto* needed = reinterpret_cast<const char*>(strings + entry->d_un.d_val);
      if (entry->d_tag != DT_NEEDED || std::strcmp(needed, kLoaderName) != 0) continue;
      static_cast<Folders*>(names)->emplace_back(module->dlpi_name);
    }
  }
  return 0;
}

/// This follows the dynamic linker's order: LD_LIBRARY_PATH, the users' run paths, its cache, the system's folders.
std::vector<std::string> loader_candidates() {
  const char* variable = std::getenv("LD_LIBRARY_PATH");
  const std::string library_path = ":" + std::string(variable != nullptr ? variable : "") + ":";
  const Folders common = search_folders(own_path().c_str());
  Folders users;
  dl_iterate_phdr(collect_if_it_needs_loader, &users);
  users.emplace_back();  // the program, which may have called dlopen

  std::vector<std::string> candidates;
  const auto add = [&](const std::string& folder) { candidates.push_back(folder + "/" + kLoaderName); };
  for (const std::string& folder : common) {
    if (library_path.find(":" + folder + ":") != std::string::npos) add(folder);
    if (library_path.find(":" + folder + "/:") != std::string::npos) add(folder);
  }
  for (const std::string& user : users) {
    for (const std::string& folder : search_folders(user.empty() ? nullptr : user.c_str())) {
      if (std::ranges::find(common, folder) == common.end()) add(folder);
    }
  }
  if (const char* from_cache = std::getenv("CLVET_LOADER")) candidates.emplace_back(from_cache);
  std::ranges::for_each(common, add);
  return candidates;
}

void* open_real_loader() {
  for (const std::string& path : loader_candidates()) {
    void* loader = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (loader != nullptr && dlsym(loader, "clvet_shim_marker") == nullptr) return loader;
  }
  std::fputs("clvet: warning: no OpenCL loader (libOpenCL.so.1) was found, so every OpenCL call will fail\n", stderr);
  return nullptr;
}

/// The table stays reachable from a static, or LeakSanitizer would blame the application for it.
const Dispatch* real_table() {
  static constinit std::atomic<const Dispatch*> kept{nullptr};
  auto table = std::make_unique<Dispatch>(clvet::read_loader_table(open_real_loader()));
  const Dispatch* earlier = nullptr;
  return kept.compare_exchange_strong(earlier, table.get()) ? table.release() : earlier;
}

const Dispatch* make_table() {
  const Dispatch* real = real_table();
  const std::string path = own_path();
  const std::string layer_path = path.substr(0, path.rfind('/')) + "/../../libclvet.so";
  void* layer = dlopen(layer_path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  using InitLayer = cl_int (*)(cl_uint, const Dispatch*, cl_uint*, const Dispatch**);
  const auto init_layer = layer != nullptr ? reinterpret_cast<InitLayer>(dlsym(layer, "clInitLayer")) : nullptr;
  const Dispatch* checked = nullptr;
  cl_uint entries = sizeof(Dispatch) / sizeof(void*);
  if (init_layer != nullptr && init_layer(entries, real, &entries, &checked) == CL_SUCCESS) return checked;
  std::fprintf(stderr, "clvet: warning: %s could not be loaded, so nothing is checked\n", layer_path.c_str());
  return real;
}

const Dispatch& table() {
  // Two threads may both make the table, which is harmless. A lock could deadlock with the dynamic linker's.
  static constinit std::atomic<const Dispatch*> known{nullptr};
  if (known.load(std::memory_order_acquire) == nullptr) known = make_table();
  return *known.load(std::memory_order_acquire);
}

}  // namespace

extern "C" __attribute__((visibility("default"))) void clvet_shim_marker() {}

#define CLVET_CALL(name, result, parameters, arguments) \
  extern "C" __attribute__((visibility("default"))) result cl##name parameters { return table().cl##name arguments; }
#include "generated/call_list.inc"
#undef CLVET_CALL
