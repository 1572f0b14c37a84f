// Deep mode poisons new memory with a pattern. Where the pattern is still there later, nothing has written.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/base/byte_range.hpp"

namespace clvet::host {

/// As a float or half of a double it is almost 0, which disturbs a program that reads it the least.
inline constexpr uint32_t kPoisonWord = 0x0badc1e7;

/// Only whole, aligned words get the pattern.
void poison(std::span<std::byte> bytes);

/// Finds the runs of the pattern that have at least `shortest` bytes, as offsets.
std::vector<ByteRange> find_poisoned(std::span<const std::byte> bytes, uint64_t shortest);

}  // namespace clvet::host
