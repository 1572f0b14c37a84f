// Turns the bytes of numbers into text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace clvet {

enum class NumberKind : uint8_t { other, signed_integer, unsigned_integer, floating };

/// Returns the value of a half, a float or a double, which the size tells apart.
double floating_value(std::span<const std::byte> bytes);

/// Returns "7" for one number, and "(1, 0.5)" for several. Bytes of another kind come in hexadecimal.
std::string numbers_text(NumberKind kind, size_t size_of_each, std::span<const std::byte> bytes);

}  // namespace clvet
