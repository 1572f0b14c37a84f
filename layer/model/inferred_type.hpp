// Infers what kind of number a buffer was last filled with, where that is plain.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <span>
#include <string>

#include "common/base/byte_range.hpp"
#include "common/kernel/kernel_info.hpp"
#include "layer/runtime/call_stack.hpp"

namespace clvet::inferred_types {

enum class Numbers : uint8_t { unknown, integers, floats, doubles };

/// These are the types of number that are told apart by width too.
enum class Scalar : uint8_t { int32, int64, float32, float64, other };

Scalar scalar_of(NumberKind number, uint32_t lane_size);

/// This many bytes at the start of an upload are looked at.
inline constexpr size_t kSampledBytes = 128;

/// Holds what the start of an upload shows. All but `numbers` are hints, which need other evidence beside them.
struct Sample {
  static constexpr size_t kKeptWords = 8;

  /// Says whether the bytes are ordinary numbers of this type, and not all zero.
  bool could_be(Scalar type) const { return type != Scalar::other && ordinary[static_cast<size_t>(type)]; }

  Numbers numbers = Numbers::unknown;  // unless only one reading of the bytes is plausible
  std::bitset<4> ordinary;
  uint32_t telling_words = 0;  // Neither 0 nor -1 tells anything.
  std::array<uint32_t, kKeptWords> first_words{};

  friend bool operator==(const Sample&, const Sample&) = default;
};

/// This is attached to a Storage. Any other write to these bytes makes the numbers unknown.
struct InferredType {
  Sample sample;
  ByteRange bytes;
  CallStack call_stack;
  const std::string* kernel = nullptr;  // that wrote them; null for an upload
  const void* shared_with = nullptr;    // host memory under CL_MEM_USE_HOST_PTR, which may have changed unseen
  bool sampled = false;                 // an upload has been looked at
};

/// Types narrower than 32 bits count as unknown, since they are how bytes are moved.
Numbers numbers_of(const TypeInfo& type);

/// Looks at up to kSampledBytes of the application's memory. Unless `is_readable`, it costs a system call.
Sample take_sample(const void* source, size_t size, bool is_readable);

/// Says whether each word is zero or a float such as 0.5 or 3.14, as hardly any large integer is by chance.
bool are_short_decimals(std::span<const uint32_t> words);

}  // namespace clvet::inferred_types
