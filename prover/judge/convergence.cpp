#include "prover/judge/convergence.hpp"

namespace clvet::proof {
namespace {

constexpr int kCasesForABarrier = 128;
constexpr int kCasesForAWitnessAlone = 8;

std::array<uint64_t, 3> leader_of(std::array<uint64_t, 3> id, const Inputs& inputs) {
  for (uint32_t dimension = 0; dimension < 3; ++dimension) {
    id[dimension] -= (id[dimension] - inputs.range.offset[dimension]) % inputs.local_size(dimension).value_or(1);
  }
  return id;
}

}  // namespace

Convergence check_convergence(const Plan& plan, const Inputs& inputs, Search& search) {
  Convergence convergence;
  for (const SummaryBarrier& barrier : plan.kernel.summary.barriers) {
    for (const NodeId diverges : {barrier.only_leader, barrier.only_item}) {
      const int cases = convergence.is_proven ? kCasesForABarrier : kCasesForAWitnessAlone;
      const Outcome outcome = search.run({Goal::Kind::reachable, diverges}, cases);
      convergence.is_proven &= outcome == Outcome::impossible;
      if (outcome != Outcome::found) continue;
      const std::array<uint64_t, 3> item = search.witness().global_id();
      convergence.witness = {.call = barrier.call, .arriving = item, .absent = leader_of(item, inputs)};
      if (diverges == barrier.only_leader) std::swap(convergence.witness->arriving, convergence.witness->absent);
      const auto opposite = diverges == barrier.only_leader ? &SummaryBarrier::only_item : &SummaryBarrier::only_leader;
      for (const SummaryBarrier& other : plan.kernel.summary.barriers) {
        if (other.call != barrier.call && search.witness().value(other.*opposite) == 1) {
          convergence.witness->other_call = other.call;
        }
      }
      return convergence;
    }
  }
  return convergence;
}

}  // namespace clvet::proof
