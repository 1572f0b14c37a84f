// A region is a set of integer points: a range for each atom, cut down by linear constraints.
#pragma once

#include <bitset>
#include <vector>

#include "common/kernel/step_budget.hpp"
#include "prover/linear/linear.hpp"

namespace clvet::proof {

/// Every answer errs on one side only: the region may be taken for larger than it is, never for smaller.
class Region {
 public:
  static constexpr size_t kMaxAtoms = 512;
  using AtomSet = std::bitset<kMaxAtoms>;

  struct Mark {
    size_t atoms;
    size_t constraints;
    size_t changes;
    bool empty;
  };

  /// Any call may throw StepBudget::Exhausted, after which only `undo` is of use.
  explicit Region(StepBudget& budget) : budget_(budget) {}

  Mark mark() const { return {ranges_.size(), constraints_.size(), changes_.size(), empty_}; }
  /// Forgets all that was added since the mark.
  void undo(const Mark& mark);

  bool full() const { return ranges_.size() == kMaxAtoms; }
  Atom add_atom(Interval range);
  const Interval& range(Atom atom) const { return ranges_[atom]; }

  /// Keeps the points where `form <= 0`. An invalid form is ignored.
  void require(const Linear& form);
  void require_within(const Linear& form, Interval range);
  /// Says whether narrowing the ranges has shown that no point is left.
  bool empty() const { return empty_; }

  /// Bounds a form by the ranges of its atoms alone.
  Interval box(const Linear& form) const;
  /// Bounds a form by the constraints too, which it applies greedily.
  Wide upper(const Linear& form) const;
  Wide lower(const Linear& form) const { return -upper(-form); }
  Interval bounds(const Linear& form) const { return {lower(form), upper(form)}; }

  /// Says whether `form <= 0` everywhere, as far as `upper` can tell.
  bool bounds_show_nonpositive(const Linear& form) const { return box(form).high <= 0 || upper(form) <= 0; }
  /// Answers the same question by elimination, which is stronger and slower.
  bool proves_nonpositive(const Linear& form);
  /// Says whether elimination shows that no point is left.
  bool proves_empty();

  /// Gives the form's atoms and all that constraints tie to them.
  AtomSet related(const Linear& form) const;

 private:
  struct Change {
    Atom atom;
    Interval range;
  };

  bool narrow(const Linear& constraint);
  void propagate();
  bool eliminate_all(const AtomSet& atoms);
  bool eliminate(Atom atom);
  void keep_derived(const Linear& constraint);
  Atom cheapest_to_eliminate() const;

  StepBudget& budget_;
  std::vector<Interval> ranges_;
  std::vector<Linear> constraints_;  // each is at most 0
  std::vector<Change> changes_;
  bool empty_ = false;

  std::vector<Linear> system_;  // scratch space of the elimination, like the next two
  std::vector<Linear> uppers_;
  std::vector<Linear> lowers_;
};

}  // namespace clvet::proof
