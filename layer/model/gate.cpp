#include "layer/model/gate.hpp"

#include <algorithm>
#include <set>
#include <utility>

// A chain of latches can be as long as a queue, so nothing here recurses.

namespace clvet {
namespace {

bool is_closed(const std::shared_ptr<Latch>& latch) { return latch != nullptr && !latch->open; }

}  // namespace

std::shared_ptr<Latch> latch_behind(const std::shared_ptr<Latch>& first, const std::shared_ptr<Latch>& second) {
  if (!is_closed(first)) return is_closed(second) ? second : nullptr;
  if (!is_closed(second) || first == second || std::ranges::count(first->inputs, second) > 0) return first;
  auto both = std::make_shared<Latch>();
  both->inputs = {first, second};
  first->dependents.push_back(both);
  second->dependents.push_back(both);
  return both;
}

void open_gate(Gate& gate) {
  gate.open = true;
  std::vector<std::shared_ptr<Latch>> pending = std::exchange(gate.dependents, {});
  while (!pending.empty()) {
    const std::shared_ptr<Latch> latch = std::move(pending.back());
    pending.pop_back();
    if (latch->open || std::ranges::any_of(latch->inputs, is_closed)) continue;
    latch->open = true;
    latch->inputs.clear();
    std::ranges::move(std::exchange(latch->dependents, {}), std::back_inserter(pending));
  }
}

void fail_gate(Gate& gate) {
  std::vector<Latch*> pending{&gate};
  while (!pending.empty()) {
    Latch& latch = *pending.back();
    pending.pop_back();
    if (std::exchange(latch.failed, true)) continue;
    for (const auto& dependent : latch.dependents) pending.push_back(dependent.get());
  }
}

std::vector<std::shared_ptr<const Gate>> closed_gates_before(const std::shared_ptr<Latch>& latch) {
  std::vector<std::shared_ptr<const Gate>> gates;
  std::set<const Latch*> seen;
  std::vector<std::shared_ptr<Latch>> pending{latch};
  while (!pending.empty()) {
    const std::shared_ptr<Latch> next = std::move(pending.back());
    pending.pop_back();
    if (!is_closed(next) || !seen.insert(next.get()).second) continue;
    if (next->inputs.empty()) gates.push_back(std::static_pointer_cast<const Gate>(next));
    pending.insert(pending.end(), next->inputs.begin(), next->inputs.end());
  }
  std::ranges::sort(gates, {}, &Gate::event_number);
  return gates;
}

}  // namespace clvet
