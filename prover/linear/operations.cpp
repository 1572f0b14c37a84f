// Models products, quotients, shifts and bitwise operations of forms that are not both constant.
#include <numeric>

#include "prover/linear/context.hpp"

namespace clvet::proof {
namespace {

constexpr Wide kLongestShift = 64;

Interval product_of(Interval x, Interval y) {
  const auto [low, high] = std::minmax({saturating_product(x.low, y.low), saturating_product(x.low, y.high),
                                        saturating_product(x.high, y.low), saturating_product(x.high, y.high)});
  return {low, high};
}

/// Gives the least power of two above a value that is not negative.
Wide power_above(Wide value) {
  Wide power = 1;
  while (power <= value) power *= 2;
  return power;
}

bool is_power_of_two(Wide value) { return value > 0 && (value & (value - 1)) == 0; }

/// Gives a power of two that the form is always a multiple of.
Wide zero_low_bits(const Linear& form) {
  const Wide bits = form.stride() | form.constant();
  return bits == 0 ? kWideLimit : bits & -bits;
}

}  // namespace

void Context::suggest_narrower(NodeId node, const Linear& a, const Linear& b) {
  const Interval x = region_.box(a);
  const Interval y = region_.box(b);
  const bool take_a = y.single() || (!x.single() && x.high - x.low <= y.high - y.low);
  suggest(node, bisection(take_a ? a : b));
}

Linear Context::multiply(NodeId node, const Linear& a, const Linear& b) {
  if (a.is_constant()) return b * a.constant();
  if (b.is_constant()) return a * b.constant();
  const Interval x = region_.bounds(a);
  const Interval y = region_.bounds(b);
  if (x.single()) return b * x.low;
  if (y.single()) return a * y.low;
  suggest_narrower(node, a, b);
  Interval range = product_of(x, y);
  if (a == b) range.low = std::max<Wide>(range.low, 0);
  if (!range_of(kUnbounded).contains(range) || region_.full()) return Linear::invalid();

  budget_.spend(products_.size());
  auto known = std::ranges::find_if(products_, [&](const KnownProduct& product) {
    return (product.left == a && product.right == b) || (product.left == b && product.right == a);
  });
  if (known == products_.end()) known = products_.insert(known, {a, b, region_.add_atom(range)});
  const Linear product = Linear::of(known->atom);
  region_.require_within(product, range);
  // (a - x.low) * (b - y.low) >= 0 and (a - x.low) * (y.high - b) >= 0, and the latter with the roles swapped.
  region_.require(Linear::combine(y.low, a - x.low, x.low, b) - product);
  region_.require(product - Linear::combine(y.high, a - x.low, x.low, b));
  region_.require(product - Linear::combine(x.high, b - y.low, y.low, a));
  return product;
}

Context::Division Context::divide_down(const Linear& dividend, Wide divisor) {
  if (!dividend.valid()) return {dividend, dividend};
  const Linear multiples = dividend.multiples_of(divisor);
  Linear quotient = multiples.is_constant() ? multiples : multiples.divided(static_cast<int64_t>(divisor));
  Linear rest = dividend - multiples;
  const Interval bounds = region_.bounds(rest);
  if (const Wide period = floor_divide(bounds.low, divisor); period == floor_divide(bounds.high, divisor)) {
    return {quotient + period, rest - period * divisor};
  }

  // Taking out whole periods and a common factor gives dividends that differ only in those the same atoms.
  const Wide laps = floor_divide(rest.constant(), divisor);
  rest = rest - laps * divisor;
  const int64_t common = std::gcd(rest.stride(), static_cast<int64_t>(divisor % rest.stride()));
  const Division reduced = divide_into_atoms(rest.divided(common), divisor / common);
  return {quotient + laps + reduced.quotient, reduced.remainder * common + floor_modulo(rest.constant(), common)};
}

Context::Division Context::divide_into_atoms(const Linear& dividend, Wide divisor) {
  budget_.spend(divisions_.size());
  for (const KnownDivision& known : divisions_) {
    if (known.divisor != divisor || known.dividend != dividend) continue;
    return {form_of(known.quotient), form_of(known.remainder)};
  }
  const Interval bounds = region_.bounds(dividend);
  const Interval quotients{floor_divide(bounds.low, divisor), floor_divide(bounds.high, divisor)};
  const Division unknown{Linear::invalid(), Linear::invalid()};
  if (!range_of(kUnbounded).contains(quotients) || divisor > kWideLimit || region_.full()) return unknown;
  const Atom quotient = region_.add_atom(quotients);
  if (region_.full()) return unknown;
  const Atom remainder = region_.add_atom({0, divisor - 1});
  region_.require_within(dividend - Linear::of(quotient) * divisor - Linear::of(remainder), {0, 0});
  divisions_.push_back({dividend, divisor, quotient, remainder});
  return {form_of(quotient), form_of(remainder)};
}

Linear Context::divide(NodeId node, const Linear& a, const Linear& b) {
  const Interval divisors = region_.box(b);
  if (!divisors.single()) return divide_by_unknown(node, a, b);
  if (divisors.low == 0) return Linear::invalid();
  const bool wants_quotient = nodes_[node].op == Op::divide;
  const Wide divisor = magnitude(divisors.low);
  const int divisor_sign = divisors.low < 0 ? -1 : 1;

  const bool exact = floor_modulo(a.stride(), divisor) == 0 && floor_modulo(a.constant(), divisor) == 0;
  const int sign = exact || region_.proves_nonpositive(-a) ? 1 : region_.proves_nonpositive(a) ? -1 : 0;
  if (sign != 0) {
    const Division division = divide_down(a * sign, divisor);
    return wants_quotient ? division.quotient * (sign * divisor_sign) : division.remainder * sign;
  }
  suggest(node, a + 1);
  const Interval bounds = region_.bounds(a);
  if (!wants_quotient) return atom_for(node, bounds.hull({0, 0}).meet({1 - divisor, divisor - 1}));
  const Interval quotients{bounds.low / divisor, bounds.high / divisor};
  const Linear quotient = atom_for(node, product_of(quotients, {divisor_sign, divisor_sign}));
  region_.require_within(a - quotient * divisors.low, {1 - divisor, divisor - 1});
  return quotient;
}

Linear Context::divide_by_unknown(NodeId node, const Linear& a, const Linear& b) {
  const Interval x = region_.bounds(a);
  const Interval y = region_.bounds(b);
  suggest(node, y.low <= 0 && y.high > 0 ? b : bisection(b));
  if (y.low <= 0 || y.empty()) return Linear::invalid();
  if (y.single()) return divide(node, a, y.low);
  if (nodes_[node].op == Op::divide) {
    const Linear quotient =
        atom_for(node, {x.low / (x.low < 0 ? y.low : y.high), x.high / (x.high < 0 ? y.high : y.low)});
    if (x.low >= 0) region_.require(quotient * y.low - a);
    return quotient;
  }
  if (x.low >= 0 && region_.bounds_show_nonpositive(a + 1 - b)) return a;
  const Linear remainder = atom_for(node, x.hull({0, 0}).meet({1 - y.high, y.high - 1}));
  region_.require(remainder + 1 - b);
  if (x.low >= 0) region_.require(remainder - a);
  return remainder;
}

Linear Context::shift(NodeId node, const Linear& a, const Linear& amount) {
  const Interval given = region_.bounds(amount);
  const Interval bits{std::clamp<Wide>(given.low, 0, kLongestShift), std::clamp<Wide>(given.high, 0, kLongestShift)};
  const Interval powers{Wide{1} << bits.low, Wide{1} << bits.high};
  const bool left = nodes_[node].op == Op::shift_left;
  if (bits.single()) {
    if (a.is_constant()) return *compute(nodes_[node].op, a.constant(), bits.low);
    return left ? a * powers.low : divide_down(a, powers.low).quotient;
  }

  suggest(node, amount - (bits.low + bits.high) / 2);
  const Interval x = region_.bounds(a);
  const Linear shifted = atom_for(node, left ? product_of(x, powers)
                                             : Interval{x.low >> (x.low < 0 ? bits.low : bits.high),
                                                        x.high >> (x.high < 0 ? bits.high : bits.low)});
  if (x.low >= 0) region_.require(left ? a * powers.low - shifted : shifted * powers.low - a);
  return shifted;
}

// A mask of adjacent bits is a quotient and a remainder.
std::optional<Linear> Context::mask(const Linear& a, Wide bits) {
  if (bits == 0) return Linear(0);
  const Wide lowest = bits & -bits;
  if (bits + lowest == 0) return a - modulo(a, lowest);
  if (!is_power_of_two(bits + lowest)) return std::nullopt;
  const Linear kept = modulo(a, bits + lowest);
  return divide_down(kept, lowest).quotient * lowest;
}

Linear Context::bitwise(NodeId node, const Linear& a, const Linear& b) {
  const Op op = nodes_[node].op;
  const Interval x = region_.bounds(a);
  const Interval y = region_.bounds(b);
  if (x.single() && y.single()) return *compute(op, x.low, y.low);
  if (x.single()) return bitwise(node, b, x.low);
  if (const std::optional<Linear> common = y.single() ? mask(a, y.low) : std::nullopt; common && common->valid()) {
    if (op == Op::bit_and) return *common;
    const Linear combined = a + y.low - *common * (op == Op::bit_or ? 1 : 2);
    if (x.low >= 0 && y.low >= 0) region_.require_within(combined, {0, power_above(std::max(x.high, y.high)) - 1});
    return combined;
  }
  const bool disjoint = (x.low >= 0 && x.high < zero_low_bits(b)) || (y.low >= 0 && y.high < zero_low_bits(a));
  if (disjoint) return op == Op::bit_and ? Linear(0) : a + b;

  suggest_narrower(node, a, b);
  const Wide size = power_above(std::max({x.high, y.high, -x.low - 1, -y.low - 1}));
  const bool natural = op == Op::bit_and ? x.low >= 0 || y.low >= 0 : x.low >= 0 && y.low >= 0;
  const Linear combined = atom_for(node, {natural ? 0 : -size, size - 1});
  if (op == Op::bit_and) {
    if (x.low >= 0) region_.require(combined - a);
    if (y.low >= 0) region_.require(combined - b);
  } else if (natural) {
    region_.require(combined - a - b);
    if (op == Op::bit_or) region_.require(a - combined);
    if (op == Op::bit_or) region_.require(b - combined);
  }
  return combined;
}

}  // namespace clvet::proof
