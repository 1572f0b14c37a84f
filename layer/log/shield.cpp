#include "layer/log/shield.hpp"

#include <atomic>

#include "layer/log/emit.hpp"
#include "layer/log/output.hpp"

namespace clvet {
namespace {

constinit std::atomic<bool> given_up{false};

}  // namespace

void give_up(const std::exception& error) noexcept {
  if (given_up.exchange(true)) return;
  try {
    warn(fmt::format("checking stops here, after an internal error: {}", error.what()));
    announce(Skipped{"the rest of this process", fmt::format("clvet had an internal error: {}", error.what())});
  } catch (const std::exception&) {
    print("clvet: warning: out of memory\n");
  }
}

bool has_given_up() noexcept { return given_up.load(std::memory_order_relaxed); }

}  // namespace clvet
