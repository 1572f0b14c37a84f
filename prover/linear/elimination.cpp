// This is Fourier-Motzkin elimination with rounding to integers. Dropping a derived constraint only loses precision, so
// the system is kept small by force.
#include <array>

#include "prover/linear/region.hpp"

namespace clvet::proof {
namespace {

constexpr size_t kMaxDerived = 64;

}  // namespace

bool Region::proves_nonpositive(const Linear& form) {
  if (empty_ || bounds_show_nonpositive(form)) return true;
  if (!form.valid()) return false;
  const Mark before = mark();
  require(Linear(1) - form);
  const bool refuted = empty_ || eliminate_all(related(form));
  undo(before);
  return refuted;
}

bool Region::proves_empty() { return empty_ || eliminate_all(AtomSet().set()); }

bool Region::eliminate_all(const AtomSet& atoms) {
  system_.clear();
  for (const Linear& constraint : constraints_) {
    if (atoms[constraint.terms().front().atom] && box(constraint).high > 0) system_.push_back(constraint);
  }
  const Mark before = mark();
  while (!system_.empty() && eliminate(cheapest_to_eliminate())) {
  }
  const bool refuted = empty_;
  undo(before);
  return refuted;
}

// Prefers atoms whose factors are 1 on one side, since eliminating those loses no integer reasoning.
Atom Region::cheapest_to_eliminate() const {
  Atom best = 0;
  size_t best_cost = SIZE_MAX;
  AtomSet seen;
  for (const Linear& candidate : system_) {
    for (const Term term : candidate.terms()) {
      if (seen[term.atom]) continue;
      seen.set(term.atom);
      budget_.spend(system_.size());
      std::array<size_t, 2> count{1, 1};
      std::array<bool, 2> unit{true, true};
      for (const Linear& constraint : system_) {
        const int64_t factor = constraint.factor_of(term.atom);
        if (factor == 0) continue;
        ++count[factor > 0];
        unit[factor > 0] &= std::abs(factor) == 1;
      }
      const size_t cost = count[0] * count[1] + (unit[0] || unit[1] ? 0 : kMaxDerived);
      if (cost >= best_cost) continue;
      best_cost = cost;
      best = term.atom;
    }
  }
  return best;
}

// Returns false once a contradiction is found.
bool Region::eliminate(Atom atom) {
  budget_.spend(16 + 2 * system_.size());
  uppers_.assign(1, Linear::of(atom) - ranges_[atom].high);
  lowers_.assign(1, Linear(ranges_[atom].low) - Linear::of(atom));
  std::erase_if(system_, [&](const Linear& constraint) {
    const int64_t factor = constraint.factor_of(atom);
    if (factor != 0) (factor > 0 ? uppers_ : lowers_).push_back(constraint);
    return factor != 0;
  });
  for (const Linear& above : uppers_) {
    for (const Linear& below : lowers_) {
      keep_derived(Linear::combine(-below.factor_of(atom), above, above.factor_of(atom), below));
      if (empty_) return false;
    }
  }
  return true;
}

void Region::keep_derived(const Linear& derived) {
  budget_.spend(8);
  if (!derived.valid() || box(derived).high <= 0) return;
  const int64_t stride = derived.stride();
  const Linear constraint = stride > 1 ? -(-derived).divided(stride) : derived;
  narrow(constraint);
  if (box(constraint).high <= 0) return;
  budget_.spend(system_.size());
  for (Linear& known : system_) {
    if (!known.same_terms(constraint)) continue;
    if (constraint.constant() > known.constant()) known = constraint;
    return;
  }
  if (system_.size() < kMaxDerived) system_.push_back(constraint);
}

}  // namespace clvet::proof
