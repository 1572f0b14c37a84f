// Turns summary nodes into linear forms for one launch, under a stack of assumptions.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "prover/inputs.hpp"
#include "prover/linear/region.hpp"

namespace clvet::proof {

/// With the arguments filled in, most addresses are linear in the ids and loop counters. Whatever is not becomes an
/// atom of its own with the constraints that are known of it, and leaves a Split that would help to resolve it.
class Context {
 public:
  /// A split has the two cases `form <= 0` and `form >= 1`, which bear on the value of `node`.
  struct Split {
    NodeId node;
    Linear form;
  };

  struct Mark {
    Region::Mark region;
    size_t forms, memo_changes, splits, first_split, divisions, products, rounds;
    uint32_t epoch;
    bool open_local_size;
  };

  /// Restores the context when it ends.
  class Scope {
   public:
    explicit Scope(Context& context) : context_(context), mark_(context.mark()) {}
    ~Scope() { context_.undo(mark_); }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Context& context_;
    Mark mark_;
  };

  /// These atoms place a work-item in one dimension. `position` is the global id less the offset.
  struct Axis {
    Atom position, group, local, group_size;
    bool grouped;  // whether the position is worked out from the other three
  };

  /// This atom stands for the counter of a loop.
  struct Round {
    NodeId node;
    Atom atom;
  };

  /// Any call may throw StepBudget::Exhausted. `begin` makes the context usable again.
  Context(std::span<const Node> nodes, StepBudget& budget);

  /// Takes the same nodes, and more behind them.
  void extend(std::span<const Node> nodes);
  /// Starts afresh. `grouped` has a bit for each dimension in which nodes ask about work-groups.
  void begin(const Inputs& inputs, unsigned grouped);
  /// Forgets the forms worked out so far, so that they are worked out again under what has been assumed since.
  void reconsider();
  /// From now on, widens each node's entry to the results that it fits to its type. An empty list ends that.
  void list_results_in(std::span<Interval> results) { results_ = results; }
  Mark mark() const;
  void undo(const Mark& mark);

  Region& region() { return region_; }
  StepBudget& budget() { return budget_; }

  /// Returns false when the bounds alone refute the assumption.
  bool assume(NodeId condition, bool holds = true);
  /// Poison gives an invalid form, so that no test of it constrains anything.
  Linear value(NodeId node);
  /// Gives the result of the node's operation before it is fitted to its type.
  Linear result(NodeId node);
  /// Gives `form` modulo a positive number.
  Linear modulo(const Linear& form, Wide divisor) { return divide_down(form, divisor).remainder; }

  Linear position(uint32_t dimension) const;
  const Axis& axis(uint32_t dimension) const { return axes_[dimension]; }
  std::span<const Round> rounds() const { return rounds_; }
  /// Lists those found since the last `reconsider`, innermost first.
  std::span<const Split> splits() const { return std::span(splits_).subspan(first_split_); }
  /// Says whether some form depends on a work-group size that is still open.
  bool open_local_size() const { return open_local_size_; }
  /// Lists the nodes that were not shown to stay in a range that they should stay in, since `begin`.
  std::span<const NodeId> suspects() const { return suspects_; }

  /// Halves the range of a form.
  Linear bisection(const Linear& form) const;

 private:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  enum class Truth : uint8_t { unexamined, open, holds, fails };

  struct Memo {
    uint32_t epoch = 0;
    uint32_t result = kAbsent;  // indices into forms_
    uint32_t value = kAbsent;
    uint32_t atom = kAbsent;  // stands for the node in every epoch
    uint32_t fitted_atom = kAbsent;
    Truth truth = Truth::unexamined;
    bool is_poison = false;
  };
  struct MemoChange {
    NodeId node;
    Memo memo;
  };
  struct Division {
    Linear quotient;
    Linear remainder;
  };
  struct KnownDivision {
    Linear dividend;
    Wide divisor;
    Atom quotient, remainder;
  };
  struct KnownProduct {
    Linear left, right;
    Atom atom;
  };

  // context.cpp
  Memo& writable_memo(NodeId node);
  uint32_t store(const Linear& form);
  Linear residue(NodeId node, unsigned bits);
  Linear fitted(NodeId node, const Linear& result);
  Linear unfitted(NodeId node, const Linear& result);
  Linear evaluate(NodeId node);
  bool has_poisoned_operand(const Node& node) const;
  Linear leaf(NodeId node);
  Linear form_of(Atom atom) const;
  Linear atom_for(NodeId node, Interval range, uint32_t Memo::* slot = &Memo::atom);
  void suggest(NodeId node, const Linear& form);

  // geometry.cpp
  void place_work_items(unsigned grouped);
  void settle_group_size(uint32_t dimension);
  Linear work_item_function(NodeId node);

  // conditions.cpp
  std::optional<bool> truth(NodeId condition);
  std::optional<bool> truth_of_comparison(NodeId comparison);
  Linear difference(NodeId comparison);
  void assume_comparison(NodeId comparison, bool holds);
  void assume_zero(NodeId comparison, const Linear& form);
  void equate_dividends(NodeId comparison, const Linear& form);
  Linear choose(NodeId node);
  Interval bounds_if(NodeId condition, bool holds, const Linear& form);
  Linear extreme(NodeId node, const Linear& a, const Linear& b, int sign);

  // operations.cpp
  Linear multiply(NodeId node, const Linear& a, const Linear& b);
  Division divide_down(const Linear& dividend, Wide divisor);
  Division divide_into_atoms(const Linear& dividend, Wide divisor);
  Linear divide(NodeId node, const Linear& a, const Linear& b);
  Linear divide_by_unknown(NodeId node, const Linear& a, const Linear& b);
  Linear shift(NodeId node, const Linear& a, const Linear& amount);
  std::optional<Linear> mask(const Linear& a, Wide bits);
  Linear bitwise(NodeId node, const Linear& a, const Linear& b);
  void suggest_narrower(NodeId node, const Linear& a, const Linear& b);

  std::span<const Node> nodes_;
  StepBudget& budget_;
  const Inputs* inputs_ = nullptr;
  Region region_;
  std::array<Axis, 3> axes_{};
  std::vector<Memo> memos_;
  std::vector<MemoChange> memo_changes_;
  std::vector<Linear> forms_;
  std::vector<Split> splits_;
  std::vector<KnownDivision> divisions_;
  std::vector<KnownProduct> products_;
  std::vector<Round> rounds_;
  std::vector<NodeId> suspects_;
  std::span<Interval> results_;
  size_t first_split_ = 0;
  uint32_t epoch_ = 0;
  uint32_t last_epoch_ = 0;
  bool open_local_size_ = false;
  Mark start_;
};

}  // namespace clvet::proof
