// Finds memory of which a launch touches every byte, so that findings can rest on it.
#pragma once

#include "prover/judge/guard_stack.hpp"
#include "prover/verdict.hpp"

namespace clvet::proof {

/// The ids and loop counters of an access range over a box. Where its guard holds all over that box and its address is
/// linear in them, the shape of what it touches can be read off the factors.
class Coverage {
 public:
  /// `spare` is overwritten by every question.
  Coverage(const Plan& plan, GuardStack& guards, Context& spare) : plan_(plan), guards_(guards), context_(spare) {}

  void begin(const Inputs& inputs) { inputs_ = &inputs; }

  /// Says whether the access, with those of `neighbours` that lie beside it, touches each of the bytes [low, high).
  bool covers(const SummaryAccess& access, std::span<const SummaryAccess* const> neighbours, Interval offsets);
  /// Gives bytes within [low, high) that they touch, counted from `origin` below the pointer.
  std::optional<Box> bytes_of(const SummaryAccess& access, std::span<const SummaryAccess* const> neighbours,
                              Interval offsets, Wide origin);
  std::optional<Box> pixels_of(const SummaryAccess& access);

 private:
  bool enter(const SummaryAccess& access);
  bool is_free(const Linear& form) const;
  bool always_holds(NodeId condition);
  Wide joint_width(const SummaryAccess& access, std::span<const SummaryAccess* const> neighbours);

  const Plan& plan_;
  GuardStack& guards_;
  Context& context_;
  const Inputs* inputs_ = nullptr;
  Region::AtomSet free_;  // the atoms of `context_` that take every combination of values
  std::vector<Interval> pieces_;
};

}  // namespace clvet::proof
