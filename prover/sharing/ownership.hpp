// Finds the objects of which no two work-items touch the same byte. This takes one look at each access, and so
// spares most objects the comparison of every pair.
#pragma once

#include <vector>

#include "prover/judge/guard_stack.hpp"
#include "prover/sharing/shared_object.hpp"

namespace clvet::proof {

/// Every access to such an object is at `slot(ids) + within + n * period`, where no two work-items have slots closer
/// than the spread of `within`, and all slots fit in one period.
class Ownership {
 public:
  Ownership(GuardStack& guards, const Inputs& inputs) : guards_(guards), inputs_(inputs) {}

  bool is_exclusive(const SharedObject& object) const;

 private:
  struct Layout {
    Linear slot;
    Wide pitch = 0;  // the least distance between two slots
    Interval within{kWideLimit, -kWideLimit};
    bool exclusive = true;
  };
  struct Digit {
    Wide weight;
    Wide count;
    Wide reached;  // This is `count` without the values that the guard excludes.
  };

  Layout layout_of(Context& context, const SummaryAccess& access, bool per_group) const;
  bool add_digits(Context& context, uint32_t dimension, bool per_group, const Linear& offset, Linear& slot,
                  std::vector<Digit>& digits) const;

  GuardStack& guards_;
  const Inputs& inputs_;
};

}  // namespace clvet::proof
