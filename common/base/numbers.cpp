#include "common/base/numbers.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

namespace clvet {
namespace {

constexpr size_t kMostNumbers = 16;

float value_of_half(uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<float>(bits & 1023);
  float magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

std::string number_text(NumberKind kind, std::span<const std::byte> bytes) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  const size_t spare_bits = 8 * (sizeof bits - bytes.size());
  if (kind == NumberKind::signed_integer) return std::to_string(static_cast<int64_t>(bits << spare_bits) >> spare_bits);
  if (kind == NumberKind::unsigned_integer) return std::to_string(bits);
  if (kind == NumberKind::other) return fmt::format("{:#x}", bits);
  if (bytes.size() == sizeof(double)) return fmt::format("{}", std::bit_cast<double>(bits));
  return fmt::format("{}", bytes.size() == 2 ? value_of_half(bits) : std::bit_cast<float>(static_cast<uint32_t>(bits)));
}

}  // namespace

double floating_value(std::span<const std::byte> bytes) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  if (bytes.size() == sizeof(double)) return std::bit_cast<double>(bits);
  return bytes.size() == 2 ? value_of_half(bits) : std::bit_cast<float>(static_cast<uint32_t>(bits));
}

std::string numbers_text(NumberKind kind, size_t size_of_each, std::span<const std::byte> bytes) {
  if (size_of_each == 0 || size_of_each > sizeof(uint64_t) || bytes.size() % size_of_each != 0) {
    kind = NumberKind::other;
    size_of_each = bytes.size() % sizeof(uint32_t) == 0 ? sizeof(uint32_t) : 1;
  }
  std::vector<std::string> numbers;
  for (; !bytes.empty() && numbers.size() < kMostNumbers; bytes = bytes.subspan(size_of_each)) {
    numbers.push_back(number_text(kind, bytes.first(size_of_each)));
  }
  if (!bytes.empty()) numbers.emplace_back("...");
  return numbers.size() == 1 ? numbers.front() : fmt::format("({})", fmt::join(numbers, ", "));
}

}  // namespace clvet
