#include "layer/report/deferred_findings.hpp"

#include <algorithm>

#include "common/base/forever.hpp"
#include "layer/runtime/call_frame.hpp"

namespace clvet {
namespace {

constexpr size_t kMaxDeferred = 4096;

std::vector<Finding>& deferred() {
  static Forever<std::vector<Finding>> findings;
  return *findings;
}

bool is_held(const Finding& finding) {
  return finding.deferral && std::ranges::any_of(finding.deferral->commands, Order::is_gated);
}

}  // namespace

void defer_gated_findings(Findings& found) {
  const auto held = std::ranges::stable_partition(found.list, std::not_fn(is_held));
  for (Finding& finding : held) {
    if (!finding.call_stack) finding.call_stack = this_thread.frame->call_stack();
    if (deferred().size() < kMaxDeferred) deferred().push_back(std::move(finding));
  }
  found.list.erase(held.begin(), held.end());
}

void review_deferred_findings(const State& state) {
  std::erase_if(deferred(), [&](const Finding& finding) { return finding.deferral->cleared(state); });
}

void drop_findings_behind_failed_gates() {
  std::erase_if(deferred(), [](const Finding& finding) {
    return std::ranges::any_of(finding.deferral->commands, Order::is_behind_failed_gate);
  });
}

void release_deferred_findings(Findings& found) {
  const auto free = std::ranges::stable_partition(deferred(), is_held);
  std::ranges::move(free, std::back_inserter(found.list));
  deferred().erase(free.begin(), free.end());
}

}  // namespace clvet
