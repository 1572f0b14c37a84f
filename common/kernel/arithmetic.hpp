// Defines what the operations of an access summary compute. The helper folds constants with this and the layer
// evaluates.
#pragma once

#include <algorithm>
#include <optional>

#include "common/kernel/summary.hpp"

namespace clvet {

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

/// A node without a width that passes this is only known to be huge.
inline constexpr Wide kWideLimit = Wide{1} << 72;

inline constexpr IntType kUnbounded{0, true};
inline constexpr IntType kBoolean{1, false};
inline constexpr IntType kLong{64, true};
inline constexpr IntType kUnsignedLong{64, false};

/// Holds the integers from `low` to `high`, both included.
struct Interval {
  Wide low = 0;
  Wide high = 0;

  constexpr bool empty() const { return high < low; }
  constexpr bool single() const { return low == high; }
  constexpr bool contains(Wide value) const { return low <= value && value <= high; }
  constexpr bool contains(Interval other) const { return low <= other.low && other.high <= high; }
  constexpr Interval hull(Interval other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
  constexpr Interval meet(Interval other) const { return {std::max(low, other.low), std::min(high, other.high)}; }
  constexpr Interval moved_by(Wide distance) const { return {low + distance, high + distance}; }

  friend constexpr bool operator==(Interval, Interval) = default;
};

constexpr Interval range_of(IntType type) {
  if (type.bits == 0) return {-kWideLimit, kWideLimit};
  const Wide count = Wide{1} << type.bits;
  return type.is_signed ? Interval{-count / 2, count / 2 - 1} : Interval{0, count - 1};
}

/// Gives the results that a node passes on unchanged.
constexpr Interval exact_range(const Node& node) {
  Interval range = range_of(node.type);
  if (node.overflow == Overflow::rounds) range.high += 1;
  return range;
}

/// Says whether a result outside the exact range is reduced modulo a power of two. Otherwise any value results.
constexpr bool wraps_around(const Node& node) {
  return node.type.bits != 0 && node.overflow != Overflow::mul24 && node.overflow != Overflow::rounds;
}

/// Says whether a result outside the exact range is poison. The hardware wraps it, so a witness may do that too.
constexpr bool overflow_poisons(const Node& node) {
  return node.overflow == Overflow::undefined || node.overflow == Overflow::poisons;
}

/// Gives every value that the node can have.
constexpr Interval possible_range(const Node& node) { return range_of(wraps_around(node) ? node.type : kUnbounded); }

constexpr Wide wrap(Wide value, IntType type) {
  const unsigned unused = 128 - type.bits;
  const UnsignedWide top = static_cast<UnsignedWide>(value) << unused;
  return type.is_signed ? static_cast<Wide>(top) >> unused : static_cast<Wide>(top >> unused);
}

constexpr Wide constant_of(const Node& node) { return wrap(node.value, node.type); }

/// Gives the node's value from the result of its operation.
constexpr std::optional<Wide> fit(const Node& node, Wide result) {
  if (exact_range(node).contains(result)) return result;
  if (wraps_around(node)) return wrap(result, node.type);
  return std::nullopt;
}

/// Stays congruent modulo 2^64 and far outside every type when the true product is too large to hold.
constexpr Wide saturating_product(Wide a, Wide b) {
  Wide product = 0;
  if (!__builtin_mul_overflow(a, b, &product)) return product;
  const Wide huge = Wide{1} << 100;
  return ((a < 0) == (b < 0) ? huge : -huge) + static_cast<uint64_t>(product);
}

/// Gives the result of an operation on one or two values, before it is fitted to a type.
constexpr std::optional<Wide> compute(Op op, Wide a, Wide b) {
  switch (op) {
    case Op::convert:
      return a;
    case Op::add:
      return a + b;
    case Op::subtract:
      return a - b;
    case Op::multiply:
      return saturating_product(a, b);
    case Op::divide:
      return b == 0 ? std::nullopt : std::optional(a / b);
    case Op::remainder:
      return b == 0 ? std::nullopt : std::optional(a % b);
    case Op::shift_left:
      return saturating_product(a, Wide{1} << std::clamp<Wide>(b, 0, 64));
    case Op::shift_right:
      return a >> std::clamp<Wide>(b, 0, 64);
    case Op::bit_and:
    case Op::both:
      return a & b;
    case Op::bit_or:
    case Op::either:
      return a | b;
    case Op::bit_xor:
      return a ^ b;
    case Op::minimum:
      return std::min(a, b);
    case Op::maximum:
      return std::max(a, b);
    case Op::less:
      return a < b;
    case Op::equal:
      return a == b;
    case Op::invert:
      return a == 0;
    default:
      return std::nullopt;
  }
}

}  // namespace clvet
