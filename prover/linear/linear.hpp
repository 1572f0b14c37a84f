// Integer linear forms have a fixed capacity, so that working with them never allocates.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "common/kernel/arithmetic.hpp"

namespace clvet::proof {

/// An atom is an integer unknown.
using Atom = uint16_t;

struct Term {
  int64_t factor : 48;
  uint64_t atom : 16;
};

/// A form is a constant plus multiples of atoms. A result with too many terms or too large a number is invalid: it
/// stands for an unknown value, and so does everything computed from it. The limits keep every bound within a Wide.
class Linear {
 public:
  Linear() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): a number is a form
  Linear(Wide constant) : constant_(constant), valid_(fits(constant)) {}

  static Linear of(Atom atom, int64_t factor = 1);
  static Linear invalid();
  /// Gives a * x + b * y.
  static Linear combine(Wide a, const Linear& x, Wide b, const Linear& y);

  bool valid() const { return valid_; }
  bool is_constant() const { return valid_ && size_ == 0; }
  Wide constant() const { return constant_; }
  /// The terms ascend by atom.
  std::span<const Term> terms() const { return {terms_.data(), size_}; }

  int64_t factor_of(Atom atom) const;
  bool same_terms(const Linear& other) const;
  /// Gives the greatest common divisor of the factors, or 0 for a constant.
  int64_t stride() const;
  /// Divides by a divisor of the stride, rounding the constant down.
  Linear divided(int64_t divisor) const;
  /// Puts the smallest factors first, so the result is good for nothing but reading its terms.
  Linear by_weight() const;
  /// Gives the terms whose factors are multiples of `divisor`, without the constant.
  Linear multiples_of(Wide divisor) const;

  friend Linear operator+(const Linear& x, const Linear& y) {
    return y.is_constant() ? x.plus(y.constant_) : combine(1, x, 1, y);
  }
  friend Linear operator-(const Linear& x, const Linear& y) {
    return y.is_constant() ? x.plus(-y.constant_) : combine(1, x, -1, y);
  }
  friend Linear operator-(const Linear& x) { return x.times(-1); }
  friend Linear operator*(const Linear& x, Wide factor) { return x.times(factor); }
  friend bool operator==(const Linear& x, const Linear& y) { return x.constant_ == y.constant_ && x.same_terms(y); }

 private:
  static constexpr size_t kCapacity = 13;
  static constexpr Wide kConstantLimit = Wide{1} << 78;

  static bool fits(Wide constant) { return -kConstantLimit < constant && constant < kConstantLimit; }
  Linear plus(Wide constant) const {
    Linear sum = *this;
    sum.valid_ = valid_ && fits(constant_ + constant);
    sum.constant_ = sum.valid_ ? constant_ + constant : 0;
    return sum;
  }
  Linear times(Wide factor) const;
  void append(uint64_t atom, Wide factor);

  Wide constant_ = 0;
  std::array<Term, kCapacity> terms_;
  uint8_t size_ = 0;
  bool valid_ = true;
};

/// Rounds down. The divisor is positive.
inline Wide floor_divide(Wide value, Wide divisor) {
  if (divisor == 1) return value;
  const auto narrow_value = static_cast<int64_t>(value);
  const auto narrow_divisor = static_cast<int64_t>(divisor);
  const Wide quotient =
      narrow_value == value && narrow_divisor == divisor ? narrow_value / narrow_divisor : value / divisor;
  return quotient * divisor > value ? quotient - 1 : quotient;
}

inline Wide ceil_divide(Wide value, Wide divisor) { return -floor_divide(-value, divisor); }
inline Wide floor_modulo(Wide value, Wide divisor) { return value - floor_divide(value, divisor) * divisor; }
inline Wide magnitude(Wide value) { return value < 0 ? -value : value; }

}  // namespace clvet::proof
