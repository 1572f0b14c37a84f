#include "checks/device/wording.hpp"

namespace clvet::checks::uninitialized_read::private_variables {
namespace {

// A twin knows an unset value by its bits, which a kernel that hashes comes upon once in 2^32 loads. That is far rarer
// than a mistake that even one work-item in this many makes.
constexpr uint64_t kRarestMistake = 16'384;

void on_observed(const TwinObserved& seen, const State&, Findings& out) {
  if (seen.what.kind != twin_abi::Kind::unset_variable) return;
  const std::array<uint64_t, 3>& global = seen.launch.range.global;
  if (seen.what.work_items * kRarestMistake < global[0] * global[1] * global[2]) return;
  const ValueCheck& check = seen.value_check();
  Finding& finding =
      out.add("kernel '{}' reads the private '{}' where nothing set it", *seen.launch.kernel->name, check.subject);
  finding.rank = Rank::cause;
  device::locate(finding, seen, check.span, "not set yet")
      .detail("by {}", device::work_items_text(seen))
      .advise("private variables are not zeroed: give it an initialiser, or set every element that is read");
}

}  // namespace

void listen(Listener& listener) { listener.on(on_observed); }

}  // namespace clvet::checks::uninitialized_read::private_variables
