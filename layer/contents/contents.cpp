#include "layer/contents/contents.hpp"

#include <algorithm>
#include <bit>

namespace clvet::contents {
namespace {

constexpr ptrdiff_t kLeastEvidence = 4;  // words that are not zero
constexpr uint32_t kMagnitude = 0x7fffffff;

/// As a float it would be subnormal or not a number.
bool is_small_integer(uint32_t word) { return word + (1U << 23) < 1U << 24; }

/// Zero, or from about 1e-6 to 1e9.
bool is_everyday_float(uint32_t word) {
  const uint32_t exponent = (word & kMagnitude) >> 23;
  return word == 0 || (exponent >= 107 && exponent <= 157);
}

/// The upper half of zero, or of a double from about 1e-3 to 1e6.
bool begins_everyday_double(uint32_t word) {
  const uint32_t exponent = (word & kMagnitude) >> 20;
  return word == 0 || (exponent >= 1013 && exponent <= 1043);
}

bool are_doubles(std::span<const uint32_t> words) {
  ptrdiff_t nonzero = 0;
  bool round = true;
  bool float_like = true;
  for (size_t i = 0; i + 1 < words.size(); i += 2) {
    if (!begins_everyday_double(words[i + 1]) || (words[i + 1] == 0 && words[i] != 0)) return false;
    nonzero += words[i + 1] != 0;
    round &= words[i] == 0;
    float_like &= is_everyday_float(words[i]);
  }
  return nonzero >= kLeastEvidence && (round || !float_like);
}

// Large integers near one another look like floats too, but are neither round nor spread over several powers of two.
bool are_floats(std::span<const uint32_t> words) {
  uint64_t exponents = 0;
  uint32_t low_bits = 0;
  for (const uint32_t word : words) {
    if (!is_everyday_float(word)) return false;
    if (word != 0) exponents |= uint64_t{1} << (word >> 23 & 63);
    low_bits |= word & 0xff;
  }
  return low_bits == 0 || (std::popcount(exponents) >= 3 && words.size() >= 16);
}

}  // namespace

Numbers numbers_of(const TypeInfo& type) {
  if (type.number == NumberKind::other || type.lane_size < 4) return Numbers::unknown;
  if (type.number != NumberKind::floating) return Numbers::integers;
  return type.lane_size == 4 ? Numbers::floats : Numbers::doubles;
}

Numbers recognise(std::span<const uint32_t> words) {
  const auto tells = [](uint32_t word) { return word != 0 && word != UINT32_MAX; };
  if (std::ranges::count_if(words, tells) < kLeastEvidence) return Numbers::unknown;
  if (std::ranges::all_of(words, is_small_integer)) return Numbers::integers;
  if (are_doubles(words)) return Numbers::doubles;
  return are_floats(words) ? Numbers::floats : Numbers::unknown;
}

}  // namespace clvet::contents
