// Bounds a piece of work by counting its steps, so that the outcome does not depend on the machine or its load.
#pragma once

#include <cstdint>
#include <exception>

namespace clvet {

class StepBudget {
 public:
  struct Exhausted : std::exception {};

  explicit StepBudget(int64_t steps = 0) : left_(steps) {}

  /// Throws Exhausted once the steps are used up, and at every call after that.
  void spend(uint64_t steps) {
    left_ -= static_cast<int64_t>(steps);
    if (left_ < 0) [[unlikely]] {
      throw Exhausted();
    }
  }

  int64_t left() const { return left_; }
  bool exhausted() const { return left_ < 0; }

 private:
  int64_t left_;
};

}  // namespace clvet
