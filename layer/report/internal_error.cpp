#include "layer/report/internal_error.hpp"

#include <fmt/format.h>

#include "layer/report/report.hpp"
#include "layer/report/terminal.hpp"

namespace clvet {

void give_up(const std::exception& error) noexcept {
  if (given_up.exchange(true)) return;
  takes_repeats = false;
  try {
    warn(fmt::format("checking stops here, after an internal error: {}", error.what()));
    check_and_report(Skipped{"the rest of this process", fmt::format("clvet had an internal error: {}", error.what())});
  } catch (const std::exception&) {
    print("clvet: warning: out of memory\n");
  }
}

}  // namespace clvet
