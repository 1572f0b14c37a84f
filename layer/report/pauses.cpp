#include "layer/report/pauses.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <type_traits>

namespace clvet {
namespace {

constexpr size_t kMaxChecks = size_t{std::numeric_limits<std::underlying_type_t<CheckId>>::max()} + 1;
constinit std::array<std::atomic<int>, kMaxChecks> pause_depths{};

std::atomic<int>& pause_depth_of(const CheckInfo& check) { return pause_depths[static_cast<size_t>(check.number)]; }

}  // namespace

void pause_check(const CheckInfo& check, bool paused) {
  std::atomic<int>& depth = pause_depth_of(check);
  const int step = paused ? 1 : -1;
  int before = depth.load();
  while (!depth.compare_exchange_weak(before, std::max(0, before + step))) {
  }
}

bool is_paused(const CheckInfo& check) { return pause_depth_of(check) > 0; }

}  // namespace clvet
