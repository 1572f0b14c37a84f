#include "cli/run/environment.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <filesystem>

#include "cli/support/console.hpp"
#include "cli/support/files.hpp"
#include "common/base/text.hpp"
#include "common/formats/paths.hpp"

namespace clvet::cli {
namespace {

constexpr std::string_view kLayerName = "libclvet.so";
constexpr std::string_view kShimFolder = "lib/clvet/shim";

/// Returns the variable's list without the entries of an outer `clvet run`, which may be another version.
std::vector<std::string> user_entries(const char* variable, std::string_view separators) {
  std::string list = environment_value(variable);
  std::ranges::replace_if(list, [&](char letter) { return separators.find(letter) != std::string_view::npos; }, ':');
  std::vector<std::string> entries;
  for (const std::string_view entry : split(list, ':')) {
    if (base_name(entry) != kLayerName && !entry.ends_with(kShimFolder)) entries.emplace_back(entry);
  }
  if (list.ends_with(':')) entries.emplace_back();  // in a library path, the current folder
  return entries;
}

std::string joined(const std::vector<std::string>& first, const std::vector<std::string>& second) {
  return fmt::format("{}{}{}", fmt::join(first, ":"), first.empty() || second.empty() ? "" : ":",
                     fmt::join(second, ":"));
}

/// Returns the user's options for AddressSanitizer between ours. The last value of an option counts.
std::string asan_options() {
  // Older runtimes crash in the leak check if a thread-local block lies 16 bytes into a page, and clvet's allocations
  // can move one there. The blocks are searched for pointers without the interceptor too, as the dynamic linker's.
  std::vector<std::string> options{"intercept_tls_get_addr=0"};
  if (const std::string given = environment_value("ASAN_OPTIONS"); !given.empty()) options.push_back(given);
  // Without this, a program built with AddressSanitizer refuses to start under any preload.
  return joined(options, {"verify_asan_link_order=0"});
}

}  // namespace

std::string system_loader() {
  std::string loader = environment_value("CLVET_LOADER");
  if (!loader.empty()) return loader;
  void* library = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return "";
  const link_map* map = nullptr;
  std::error_code ignored;
  if (dlinfo(library, RTLD_DI_LINKMAP, &map) == 0) loader = std::filesystem::canonical(map->l_name, ignored);
  dlclose(library);
  return loader.find(kShimFolder) == std::string::npos ? loader : "";
}

Variables injection_variables() {
  const std::filesystem::path layer = installed_path("lib") / kLayerName;
  if (!std::filesystem::exists(layer))
    throw Misuse(fmt::format("the layer is missing: there is no {}", layer.string()));
  if (layer.string().find_first_of(":;") != std::string::npos) {
    throw Misuse(fmt::format("cannot preload {}: move clvet to a path without ':' or ';'", layer.string()));
  }

  const std::string loader = system_loader();
  std::vector<std::string> folders;
  if (!loader.empty()) folders.push_back(installed_path(kShimFolder));
  // LD_PRELOAD splits at spaces, and the library path does not.
  const bool has_space = layer.string().find(' ') != std::string::npos;
  if (has_space) folders.push_back(layer.parent_path());

  return {
      // The layer comes first, so that it sees the calls of a preloaded allocator.
      {"LD_PRELOAD", joined({has_space ? std::string(kLayerName) : layer.string()}, user_entries("LD_PRELOAD", " "))},
      // The layer comes last, which is nearest to the application.
      {"OPENCL_LAYERS", joined(user_entries("OPENCL_LAYERS", ""), {layer})},
      {"LD_LIBRARY_PATH", joined(folders, user_entries("LD_LIBRARY_PATH", ""))},
      {"CLVET_LOADER", loader},
      {"ASAN_OPTIONS", asan_options()},
  };
}

}  // namespace clvet::cli
