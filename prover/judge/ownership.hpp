// Finds the objects of which no two work-items touch the same byte.
#pragma once

#include <map>

#include "prover/linear/context.hpp"
#include "prover/search/plan.hpp"
#include "prover/verdict.hpp"

namespace clvet::proof {

/// Every access to such an object is at `slot(ids) + within + n * period`, where no two work-items have slots closer
/// than the spread of `within`, and all slots fit in one period.
class Ownership {
 public:
  explicit Ownership(const Plan& plan) : plan_(plan) {}

  void begin(const Inputs& inputs);
  /// The context has assumed the access's guard.
  void add(Context& context, const SummaryAccess& access);
  /// Takes note that some accesses were not examined, so that no object is exclusive.
  void give_up() { has_unknown_access_ = true; }
  void finish(Verdict& verdict) const;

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

  Layout layout_of(Context& context, const SummaryAccess& access) const;
  bool add_digits(Context& context, uint32_t dimension, bool per_group, const Linear& offset, Linear& slot,
                  std::vector<Digit>& digits) const;

  const Plan& plan_;
  const Inputs* inputs_ = nullptr;
  std::map<std::pair<SummaryAccess::Target, uint32_t>, Layout> layouts_;
  bool has_unknown_access_ = false;
};

}  // namespace clvet::proof
