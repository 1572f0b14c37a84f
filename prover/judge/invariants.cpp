#include "prover/judge/invariants.hpp"

namespace clvet::proof {
namespace {

constexpr int kCasesForAnInvariant = 48;
constexpr uint8_t kMaxFailuresInARow = 8;

}  // namespace

InvariantChecker::InvariantChecker(const Plan& plan, Search& search)
    : plan_(plan),
      search_(search),
      holds_(plan.is_usable ? plan.kernel.summary.invariants.size() : 0),
      failures_(holds_.size()) {}

bool InvariantChecker::can_break(size_t invariant) {
  return std::ranges::any_of(plan_.kernel.summary.invariants[invariant], [&](NodeId violation) {
    return search_.run({Goal::Kind::reachable, violation, violation}, kCasesForAnInvariant) != Outcome::impossible;
  });
}

void InvariantChecker::check() {
  for (size_t i = 0; i < holds_.size(); ++i) holds_[i] = failures_[i] < kMaxFailuresInARow;
  for (bool dropped = true; dropped;) {
    dropped = false;
    for (size_t i = 0; i < holds_.size(); ++i) {
      if (holds_[i] == 0 || !can_break(i)) continue;
      holds_[i] = 0;
      ++failures_[i];
      dropped = true;
    }
  }
  for (size_t i = 0; i < holds_.size(); ++i) {
    if (holds_[i] != 0) failures_[i] = 0;
  }
}

}  // namespace clvet::proof
