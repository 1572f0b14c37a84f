#include "layer/model/inferred_type.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "layer/runtime/safe_memory.hpp"

namespace clvet::inferred_types {
namespace {

constexpr ptrdiff_t kLeastEvidence = 4;  // words that are not zero
constexpr size_t kShortDigits = 4;       // About one large integer in a thousand is such a float.
constexpr uint32_t kMagnitude = 0x7fffffff;

/// Read as a float, such an integer would be subnormal or not a number.
bool is_small_integer(uint32_t word) { return word + (1U << 23) < 1U << 24; }

/// Accepts zero, or from about 1e-6 to 1e9.
bool is_everyday_float(uint32_t word) {
  const uint32_t exponent = (word & kMagnitude) >> 23;
  return word == 0 || (exponent >= 107 && exponent <= 157);
}

/// Accepts the upper half of zero, or of a double from about 1e-3 to 1e6.
bool begins_everyday_double(uint32_t word) {
  const uint32_t exponent = (word & kMagnitude) >> 20;
  return word == 0 || (exponent >= 1013 && exponent <= 1043);
}

/// Accepts zero, and numbers such as 1 << 30 and 1000000000, which stand for infinity in arrays of integers and look
/// like round floats.
bool is_sentinel(uint32_t word) { return word == 1U << 30 || word % 1'000'000 == 0; }

bool is_whole(double number) { return number == std::trunc(number); }

/// Says whether every second word is zero. Round doubles look so, and so do vectors of floats such as (0, 1).
bool is_half_empty(std::span<const uint32_t> words) {
  for (size_t i = 0; i < words.size(); i += 2) {
    if (words[i] != 0) return false;
  }
  return true;
}

// The reading that gives the simpler numbers wins, but one number says too little, unless it is 1.
bool are_round_doubles(std::span<const uint32_t> words) {
  bool whole_floats = true;
  bool tells = false;
  double previous = 0;
  for (size_t i = 1; i < words.size(); i += 2) {
    const auto number = std::bit_cast<double>(uint64_t{words[i]} << 32);
    if (!begins_everyday_double(words[i]) || !is_whole(4 * number)) return false;
    whole_floats &= is_whole(std::bit_cast<float>(words[i]));
    if (number == 0) continue;
    tells |= number == 1 || (previous != 0 && previous != number);
    previous = number;
  }
  return tells && !whole_floats;
}

bool are_doubles(std::span<const uint32_t> words) {
  ptrdiff_t nonzero = 0;
  bool float_like = true;
  for (size_t i = 0; i + 1 < words.size(); i += 2) {
    if (!begins_everyday_double(words[i + 1]) || (words[i + 1] == 0 && words[i] != 0)) return false;
    nonzero += words[i + 1] != 0;
    float_like &= is_everyday_float(words[i]);
  }
  return nonzero >= kLeastEvidence && !float_like;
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

/// Tells from enough words that are neither 0 nor -1.
Numbers recognise(std::span<const uint32_t> words) {
  if (std::ranges::all_of(words, is_sentinel)) return Numbers::unknown;
  if (std::ranges::all_of(words, is_small_integer)) return Numbers::integers;
  if (is_half_empty(words)) return are_round_doubles(words) ? Numbers::doubles : Numbers::unknown;
  if (are_doubles(words)) return Numbers::doubles;
  return are_floats(words) ? Numbers::floats : Numbers::unknown;
}

bool is_widened_int(uint32_t low, uint32_t high) { return high == 0 || (high == UINT32_MAX && low > kMagnitude); }

bool is_everyday_double(uint32_t low, uint32_t high) { return high != 0 ? begins_everyday_double(high) : low == 0; }

bool all_pairs(std::span<const uint32_t> words, bool (*test)(uint32_t low, uint32_t high)) {
  for (size_t i = 0; i + 1 < words.size(); i += 2) {
    if (!test(words[i], words[i + 1])) return false;
  }
  return words.size() % 2 == 0;
}

Sample sample_of(std::span<const uint32_t> words) {
  Sample sample;
  sample.telling_words = std::ranges::count_if(words, [](uint32_t word) { return word != 0 && word != UINT32_MAX; });
  if (sample.telling_words == 0) return sample;
  if (sample.telling_words >= kLeastEvidence) sample.numbers = recognise(words);
  const auto note = [&](Scalar type, bool is_ordinary) { sample.ordinary[static_cast<size_t>(type)] = is_ordinary; };
  note(Scalar::int32, sample.numbers == Numbers::integers || std::ranges::all_of(words, is_small_integer));
  note(Scalar::int64, all_pairs(words, is_widened_int));
  note(Scalar::float32, sample.numbers == Numbers::floats || std::ranges::all_of(words, is_everyday_float));
  note(Scalar::float64, all_pairs(words, is_everyday_double));
  std::copy_n(words.begin(), std::min(words.size(), Sample::kKeptWords), sample.first_words.begin());
  return sample;
}

}  // namespace

Scalar scalar_of(NumberKind number, uint32_t lane_size) {
  if (number == NumberKind::other || (lane_size != 4 && lane_size != 8)) return Scalar::other;
  if (number == NumberKind::floating) return lane_size == 4 ? Scalar::float32 : Scalar::float64;
  return lane_size == 4 ? Scalar::int32 : Scalar::int64;
}

Numbers numbers_of(const TypeInfo& type) {
  if (type.number == NumberKind::other || type.lane_size < 4) return Numbers::unknown;
  if (type.number != NumberKind::floating) return Numbers::integers;
  return type.lane_size == 4 ? Numbers::floats : Numbers::doubles;
}

Sample take_sample(const void* source, size_t size, bool is_readable) {
  std::array<uint32_t, kSampledBytes / sizeof(uint32_t)> buffer{};
  const std::span words = std::span(buffer).first(std::min(size, kSampledBytes) / sizeof(uint32_t));
  if (is_readable) {
    std::memcpy(words.data(), source, words.size_bytes());
  } else if (!try_read(words.data(), source, words.size_bytes())) {
    return {};
  }
  return sample_of(words);
}

bool are_short_decimals(std::span<const uint32_t> words) {
  const auto is_short = [](uint32_t word) {
    // The library writes the fewest digits that give the float back.
    const std::string text = fmt::format("{}", std::bit_cast<float>(word));
    std::string digits = text.substr(0, text.find('e'));
    std::erase(digits, '.');
    return digits.find_last_not_of('0') - digits.find_first_not_of("-0") < kShortDigits;
  };
  return !std::ranges::all_of(words, is_sentinel) && std::ranges::all_of(words, [&](uint32_t word) {
    return word == 0 || (is_everyday_float(word) && is_short(word));
  });
}

}  // namespace clvet::inferred_types
