#include "layer/runtime/settings.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <bitset>
#include <climits>
#include <cstdlib>
#include <mutex>

#include "common/base/forever.hpp"
#include "common/formats/paths.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"

namespace clvet {
namespace {

struct LoadedSettings {
  std::vector<std::string> complaints;
  Settings values = read_settings(complaints);
};

LoadedSettings& loaded_settings() {
  static Forever<LoadedSettings> loaded;
  return *loaded;
}

struct LateOff {
  ForkSafeMutex mutex{LockRank::leaf};
  std::vector<CheckOff> checks;
};

LateOff& late_off() {
  static Forever<LateOff> off;
  return *off;
}

bool lists(const std::vector<std::string>& ids, std::string_view id) { return std::ranges::find(ids, id) != ids.end(); }

std::string find_library_path() {
  Dl_info info{};
  if (dladdr(reinterpret_cast<void*>(&find_library_path), &info) == 0) return {};
  char resolved[PATH_MAX];
  return realpath(info.dli_fname, resolved) != nullptr ? resolved : info.dli_fname;
}

bool find_preloaded() {
  const std::string& path = library_path();
  const std::string name = path.substr(path.rfind('/') + 1);
  if (environment_value("LD_PRELOAD").find(name) != std::string::npos) return true;

  // The library may also be linked into the program, or named in ld.so.preload.
  void* program = dlopen(nullptr, RTLD_LAZY);
  Dl_info ours{};
  Dl_info visible{};
  return dladdr(reinterpret_cast<void*>(&find_preloaded), &ours) != 0 &&
         dladdr(dlsym(program, "clGetPlatformIDs"), &visible) != 0 && ours.dli_fbase == visible.dli_fbase;
}

}  // namespace

const Settings& load_settings() { return loaded_settings().values; }
const std::vector<std::string>& settings_complaints() { return loaded_settings().complaints; }

bool is_preloaded() {
  static const bool preloaded = find_preloaded();
  return preloaded;
}

std::string reason_off(const CheckInfo& check) {
  const Settings& chosen = settings();
  if (lists(chosen.disable, check.id)) return "disabled";
  const bool asked_for = lists(chosen.enable, check.id);
  if (check.mode > chosen.mode && !asked_for) return "needs --mode " + std::string(name_of(check.mode));
  if (!check.on_by_default && !asked_for) return "needs --enable";
  if (check.needs_preload && !is_preloaded()) return "needs the library preloaded";
  return {};
}

bool is_enabled(CheckId check) {
  static const auto enabled = [] {
    std::bitset<256> bits;
    for (const CheckInfo& each : all_checks()) bits[static_cast<size_t>(each.number)] = reason_off(each).empty();
    return bits;
  }();
  return enabled[static_cast<size_t>(check)];
}

void note_check_off(CheckId check, std::string reason) {
  LateOff& off = late_off();
  const std::lock_guard lock(off.mutex);
  if (std::ranges::find(off.checks, name_of(check), &CheckOff::id) != off.checks.end()) return;
  off.checks.push_back({std::string(name_of(check)), std::move(reason)});
}

std::vector<CheckOff> checks_off() {
  std::vector<CheckOff> all;
  for (const CheckInfo& check : all_checks()) {
    if (std::string reason = reason_off(check); !reason.empty()) all.push_back({std::string(check.id), reason});
  }
  LateOff& off = late_off();
  const std::lock_guard lock(off.mutex);
  for (const CheckOff& check : off.checks) {
    if (is_enabled(find_check(check.id)->number)) all.push_back(check);
  }
  return all;
}

const std::string& library_path() {
  static Forever<std::string> path(find_library_path());
  return *path;
}

std::string private_file(std::string_view name) {
  const std::string& path = library_path();
  return path.substr(0, path.rfind('/')) + "/clvet/" + std::string(name);
}

}  // namespace clvet
