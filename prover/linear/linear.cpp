#include "prover/linear/linear.hpp"

#include <numeric>

namespace clvet::proof {
namespace {

constexpr Wide kFactorLimit = Wide{1} << 46;

}  // namespace

Linear Linear::of(Atom atom, int64_t factor) {
  Linear result;
  result.append(atom, factor);
  return result;
}

Linear Linear::invalid() {
  Linear result;
  result.valid_ = false;
  return result;
}

void Linear::append(uint64_t atom, Wide factor) {
  if (factor == 0) return;
  if (size_ == kCapacity || magnitude(factor) >= kFactorLimit) {
    valid_ = false;
    return;
  }
  terms_[size_++] = {static_cast<int64_t>(factor), atom};
}

Linear Linear::times(Wide factor) const {
  if (!valid_ || magnitude(factor) >= kFactorLimit) return invalid();
  const auto narrow = static_cast<int64_t>(factor);
  Linear product(narrow * constant_);
  for (const Term term : terms()) product.append(term.atom, Wide{narrow} * int64_t{term.factor});
  return product;
}

Linear Linear::combine(Wide a, const Linear& x, Wide b, const Linear& y) {
  if (!x.valid_ || !y.valid_ || magnitude(a) >= kFactorLimit || magnitude(b) >= kFactorLimit) return invalid();
  const auto x_factor = static_cast<int64_t>(a);
  const auto y_factor = static_cast<int64_t>(b);
  Linear result(x_factor * x.constant_ + y_factor * y.constant_);
  size_t i = 0;
  size_t j = 0;
  while (i < x.size_ || j < y.size_) {
    const uint64_t x_atom = i < x.size_ ? x.terms_[i].atom : UINT64_MAX;
    const uint64_t y_atom = j < y.size_ ? y.terms_[j].atom : UINT64_MAX;
    Wide factor = 0;
    if (x_atom <= y_atom) factor += Wide{x_factor} * int64_t{x.terms_[i++].factor};
    if (y_atom <= x_atom) factor += Wide{y_factor} * int64_t{y.terms_[j++].factor};
    result.append(std::min(x_atom, y_atom), factor);
  }
  return result;
}

int64_t Linear::factor_of(Atom atom) const {
  for (const Term term : terms()) {
    if (term.atom == atom) return term.factor;
  }
  return 0;
}

bool Linear::same_terms(const Linear& other) const {
  const auto same = [](Term a, Term b) { return a.atom == b.atom && a.factor == b.factor; };
  return valid_ && other.valid_ && std::ranges::equal(terms(), other.terms(), same);
}

int64_t Linear::stride() const {
  int64_t divisor = 0;
  for (const Term term : terms()) {
    if (term.factor == 1 || term.factor == -1) return 1;
    divisor = std::gcd(divisor, int64_t{term.factor});
  }
  return divisor;
}

Linear Linear::divided(int64_t divisor) const {
  Linear result = *this;
  if (divisor == 1) return result;
  result.constant_ = floor_divide(constant_, divisor);
  for (size_t i = 0; i < size_; ++i) result.terms_[i].factor /= divisor;
  return result;
}

Linear Linear::by_weight() const {
  Linear result = *this;
  std::ranges::sort(std::span(result.terms_).first(size_), {},
                    [](Term term) { return std::abs(int64_t{term.factor}); });
  return result;
}

Linear Linear::multiples_of(Wide divisor) const {
  Linear result;
  if (divisor >= kFactorLimit) return result;
  for (const Term term : terms()) {
    if (term.factor % static_cast<int64_t>(divisor) == 0) result.append(term.atom, term.factor);
  }
  return result;
}

}  // namespace clvet::proof
