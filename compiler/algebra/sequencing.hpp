// Finds the private variables whose values depend on the order in which a compiler evaluates operands.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "common/base/byte_range.hpp"
#include "common/kernel/step_budget.hpp"

namespace clvet::compiler {

/// Logs what is done to private objects while any UnsequencedOperands exists.
class EffectLog {
 public:
  enum class Kind : uint8_t { read, write, creation };

  explicit EffectLog(StepBudget& budget) : budget_(budget) {}

  void add(Kind kind, uint32_t object, ByteRange bytes = {0, UINT64_MAX});
  /// Lists the objects of which one operand wrote bytes that another read or wrote.
  const std::set<uint32_t>& conflicts() const { return conflicts_; }

 private:
  friend class UnsequencedOperands;

  struct Effect {
    uint32_t object;
    Kind kind;
    ByteRange bytes;
  };

  StepBudget& budget_;
  std::vector<Effect> effects_;
  size_t writes_end_ = 0;     // No effect from here on is a write.
  size_t creations_end_ = 0;  // Nor is any from here on a creation.
  uint32_t open_scopes_ = 0;
  std::set<uint32_t> conflicts_;
};

/// Lives while the operands of one operation are evaluated, in an order that the language leaves open.
class UnsequencedOperands {
 public:
  explicit UnsequencedOperands(EffectLog& log);
  ~UnsequencedOperands();
  UnsequencedOperands(const UnsequencedOperands&) = delete;
  UnsequencedOperands& operator=(const UnsequencedOperands&) = delete;

  /// Compares the effects since the previous call with those of the earlier operands.
  void end_operand();

 private:
  void condense_latest();

  EffectLog& log_;
  size_t first_;   // the first effect of the first operand
  size_t latest_;  // the first effect of the current operand
};

}  // namespace clvet::compiler
