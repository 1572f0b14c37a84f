#include "layer/entry/annotations.hpp"

#include <mutex>
#include <vector>

#include "common/base/forever.hpp"
#include "common/base/text.hpp"
#include "common/formats/options.hpp"
#include "layer/report/report.hpp"
#include "layer/report/terminal.hpp"
#include "layer/runtime/call_stack.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/track/discovery.hpp"

namespace clvet::annotate {
namespace {

constexpr size_t kLongestName = 200;

struct Regions {
  ForkSafeMutex mutex{LockRank::inner};
  std::vector<std::string> open{settings().region};  // each holds the names of those around it
};

Regions& regions() {
  static Forever<Regions> instance;
  return *instance;
}

}  // namespace

void name_object(const void* handle, std::string_view name) { track::name_object(handle, clipped(name, kLongestName)); }

void begin_region(std::string_view name) {
  Regions& all = regions();
  const std::lock_guard lock(all.mutex);
  const std::string outer = all.open.back();
  all.open.push_back(outer.empty() ? std::string(name) : fmt::format("{} / {}", outer, name));
  set_region(all.open.back());
}

void end_region() {
  Regions& all = regions();
  const std::lock_guard lock(all.mutex);
  if (all.open.size() > 1) all.open.pop_back();
  set_region(all.open.back());
}

void reset_region(std::string_view name) {
  Regions& all = regions();
  const std::lock_guard lock(all.mutex);
  all.open = {std::string(name)};
  set_region(name);
}

void set_paused(std::string_view check_id, bool paused) {
  const std::vector<std::string> ids = checks_matching(normal_check_id(check_id));
  if (ids.empty() && paused) warn(printable("clvet_pause: " + unknown_check(check_id)));
  for (const std::string& id : ids) pause_check(*find_check(id), paused);
}

}  // namespace clvet::annotate
