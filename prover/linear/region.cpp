#include "prover/linear/region.hpp"

#include <numeric>

namespace clvet::proof {
namespace {

// This lies beyond the value of any valid form.
constexpr Wide kUnknownBound = Wide{1} << 124;
constexpr int kPropagationRounds = 4;
constexpr int kSubstitutions = 6;
constexpr size_t kMaxConstraints = 192;

/// Adds a multiple of a constraint to `form`, itself scaled by `scale`, so that one atom drops out.
struct Cancellation {
  int64_t scale = 0;  // 0 when the constraint bounds the atom on the wrong side
  int64_t times = 0;
};

Cancellation cancel(int64_t in_form, int64_t in_constraint) {
  if (in_constraint == 0 || (in_form > 0) != (in_constraint > 0)) return {};
  const int64_t common = std::gcd(in_form, in_constraint);
  return {std::abs(in_constraint) / common, std::abs(in_form) / common};
}

}  // namespace

void Region::undo(const Mark& mark) {
  for (; changes_.size() > mark.changes; changes_.pop_back()) ranges_[changes_.back().atom] = changes_.back().range;
  ranges_.resize(mark.atoms);
  constraints_.resize(mark.constraints);
  empty_ = mark.empty;
}

Atom Region::add_atom(Interval range) {
  if (range.empty()) {
    empty_ = true;
    range.high = range.low;
  }
  ranges_.push_back(range);
  return static_cast<Atom>(ranges_.size() - 1);
}

Interval Region::box(const Linear& form) const {
  if (!form.valid()) return {-kUnknownBound, kUnknownBound};
  budget_.spend(2 + form.terms().size());
  Interval sum{form.constant(), form.constant()};
  for (const Term term : form.terms()) {
    const Interval& range = ranges_[term.atom];
    const int64_t factor = term.factor;
    sum.low += factor * (factor > 0 ? range.low : range.high);
    sum.high += factor * (factor > 0 ? range.high : range.low);
  }
  return sum;
}

// Shrinks each atom's range to what the constraint leaves it when the other atoms are at their most favourable.
bool Region::narrow(const Linear& constraint) {
  const Wide slack = -box(constraint).low;
  if (slack < 0) {
    empty_ = true;
    return false;
  }
  bool changed = false;
  for (const Term term : constraint.terms()) {
    Interval& range = ranges_[term.atom];
    const Wide weight = magnitude(term.factor);
    if ((range.high - range.low) * weight <= slack) continue;
    changes_.push_back({static_cast<Atom>(term.atom), range});
    const Wide room = floor_divide(slack, weight);
    range = term.factor > 0 ? Interval{range.low, range.low + room} : Interval{range.high - room, range.high};
    changed = true;
  }
  return changed;
}

void Region::propagate() {
  bool changed = true;
  for (int round = 0; round < kPropagationRounds && changed && !empty_; ++round) {
    changed = false;
    for (const Linear& constraint : constraints_) changed |= narrow(constraint);
  }
}

void Region::require(const Linear& form) {
  if (empty_ || !form.valid() || box(form).high <= 0) return;
  const int64_t stride = form.stride();
  const Linear constraint = stride > 1 ? -(-form).divided(stride) : form;
  budget_.spend(8 + constraints_.size());
  for (const Linear& known : constraints_) {
    if (known.constant() >= constraint.constant() && known.same_terms(constraint)) return;
  }
  if (narrow(constraint)) propagate();
  if (box(constraint).high > 0 && constraints_.size() < kMaxConstraints) constraints_.push_back(constraint);
}

void Region::require_within(const Linear& form, Interval range) {
  const Interval known = box(form);
  if (known.high > range.high) require(form - range.high);
  if (known.low < range.low) require(Linear(range.low) - form);
}

// Throughout, form <= rest / scale. Each step takes the constraint that lowers the bound of `rest` most.
Wide Region::upper(const Linear& form) const {
  Wide best = box(form).high;
  if (constraints_.empty() || !form.valid()) return best;
  Linear rest = form;
  Wide scale = 1;
  for (int step = 0; step < kSubstitutions && !rest.is_constant(); ++step) {
    Linear next = Linear::invalid();
    Wide next_scale = 1;
    budget_.spend(constraints_.size() * rest.terms().size());
    for (const Linear& constraint : constraints_) {
      for (const Term term : rest.terms()) {
        const Cancellation how = cancel(term.factor, constraint.factor_of(term.atom));
        if (how.scale == 0 || scale * how.scale > INT64_MAX) continue;
        budget_.spend(10);
        const Linear candidate = Linear::combine(how.scale, rest, -how.times, constraint);
        if (!candidate.valid()) continue;
        const Wide bound = floor_divide(box(candidate).high, scale * how.scale);
        if (bound >= best) continue;
        best = bound;
        next = candidate;
        next_scale = scale * how.scale;
      }
    }
    if (!next.valid()) break;
    rest = next;
    scale = next_scale;
  }
  const int64_t stride = form.stride();
  return stride > 1 ? best - floor_modulo(best - form.constant(), stride) : best;
}

Region::AtomSet Region::related(const Linear& form) const {
  AtomSet atoms;
  for (const Term term : form.terms()) atoms.set(term.atom);
  for (size_t before = 0; before != atoms.count();) {
    budget_.spend(4 + constraints_.size());
    before = atoms.count();
    for (const Linear& constraint : constraints_) {
      if (std::ranges::none_of(constraint.terms(), [&](Term term) { return atoms[term.atom]; })) continue;
      for (const Term term : constraint.terms()) atoms.set(term.atom);
    }
  }
  return atoms;
}

}  // namespace clvet::proof
