#include "cli/run/framework_caches.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "common/base/files.hpp"
#include "common/formats/paths.hpp"

namespace clvet::cli {
namespace {

enum class SwitchKind : uint8_t {
  constant,        // The variable gets a fixed value, and an empty one removes it.
  folder,          // The variable names the cache's folder.
  opt_in_folder,   // The same, but the framework has a cache only when the variable is set.
  unclaimed_file,  // The variable names a file. Other programs may use its name, so a value of the user's stays.
};

struct CacheSwitch {
  std::string_view framework;
  const char* variable;
  SwitchKind kind;
  std::string_view value = {};  // the constant, or the name of the file
};

// docs/usage.md lists these.
constexpr std::array kCacheSwitches{
    CacheSwitch{"pyopencl", "PYOPENCL_NO_CACHE", SwitchKind::constant, "1"},
    CacheSwitch{"opencv", "OPENCV_OPENCL_CACHE_DIR", SwitchKind::folder},
    CacheSwitch{"arrayfire", "AF_JIT_KERNEL_CACHE_DIRECTORY", SwitchKind::folder},
    CacheSwitch{"imagemagick", "MAGICK_OPENCL_CACHE_DIR", SwitchKind::folder},
    CacheSwitch{"viennacl", "VIENNACL_CACHE_PATH", SwitchKind::opt_in_folder},
    CacheSwitch{"clblas", "CLBLAS_CACHE_PATH", SwitchKind::opt_in_folder},
    CacheSwitch{"clfft", "CLFFT_CACHE_PATH", SwitchKind::opt_in_folder},
    CacheSwitch{"tinygrad", "CACHEDB", SwitchKind::unclaimed_file, "cache.db"},
    CacheSwitch{"gromacs", "GMX_OCL_GENCACHE", SwitchKind::constant, ""},
};

/// The private caches are valid while their stamp exists. The stamp lies among the entries that lead from a binary to
/// its source, and is older than any that the private caches rely on. The layer evicts the oldest entries first, so
/// the stamp goes before them.
std::filesystem::path stamp_in(const std::filesystem::path& cache) {
  return cache / "frameworks-" CLVET_VERSION ".stamp";
}

/// Returns an empty path when clvet has no folder for caches.
std::filesystem::path prepare_private_caches() {
  const std::filesystem::path cache = cache_folder();
  if (cache.empty()) return {};
  const std::filesystem::path caches = cache / "frameworks" / CLVET_VERSION;
  // The ranks of an MPI job start at the same time.
  const Descriptor lock(open(cache.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  flock(*lock, LOCK_EX);
  std::error_code error;
  if (std::filesystem::exists(stamp_in(cache), error)) return caches;
  std::filesystem::remove_all(caches, error);
  if (error) return caches;
  std::ofstream(stamp_in(cache)).put('\n');
  // Eviction compares whole seconds.
  const auto earlier = std::filesystem::file_time_type::clock::now() - std::chrono::minutes(1);
  std::filesystem::last_write_time(stamp_in(cache), earlier, error);
  return caches;
}

bool applies(const CacheSwitch& cache_switch) {
  const bool is_set = !environment_value(cache_switch.variable).empty();
  if (cache_switch.kind == SwitchKind::opt_in_folder) return is_set;
  return cache_switch.kind != SwitchKind::unclaimed_file || !is_set;
}

}  // namespace

Variables framework_cache_variables() {
  const std::filesystem::path caches = prepare_private_caches();
  Variables variables;
  for (const CacheSwitch& cache_switch : kCacheSwitches) {
    if (cache_switch.kind == SwitchKind::constant) {
      variables[cache_switch.variable] = cache_switch.value;
    } else if (!caches.empty() && applies(cache_switch)) {
      const std::filesystem::path folder = caches / cache_switch.framework;
      std::error_code error;
      std::filesystem::create_directories(folder, error);
      // A folder's path ends in a slash here, because ViennaCL appends file names to it as it is.
      if (!error) variables[cache_switch.variable] = folder / cache_switch.value;
    }
  }
  return variables;
}

void renew_framework_caches_if_stale(const SummaryRecord& summary) {
  if (std::ranges::count(summary.unchecked, "binary-without-source", &UncheckedLaunches::cause) == 0) return;
  std::error_code ignored;
  if (const std::string cache = cache_folder(); !cache.empty()) std::filesystem::remove(stamp_in(cache), ignored);
}

}  // namespace clvet::cli
