// Infers what kind of number a buffer was last filled with, where that is plain.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "common/base/byte_range.hpp"
#include "common/kernel/kernel_info.hpp"
#include "layer/runtime/call_stack.hpp"

namespace clvet::inferred_types {

enum class Numbers : uint8_t { unknown, integers, floats, doubles };

/// This is attached to a Storage. Any other write to these bytes makes the numbers unknown.
struct InferredType {
  Numbers numbers = Numbers::unknown;
  ByteRange bytes;
  CallStack call_stack;
  const std::string* kernel = nullptr;  // that wrote them; null for an upload
  const void* shared_with = nullptr;    // host memory under CL_MEM_USE_HOST_PTR, which may have changed unseen
  bool sampled = false;                 // an upload has been looked at
};

/// Types narrower than 32 bits count as unknown, since they are how bytes are moved.
Numbers numbers_of(const TypeInfo& type);

/// Returns unknown unless only one reading of the words is plausible.
Numbers recognise(std::span<const uint32_t> words);

/// This many bytes at the start of an upload are looked at.
inline constexpr size_t kSampledBytes = 128;

/// Does the same for up to kSampledBytes of the application's memory. Unless `is_readable`, it costs a system call.
Numbers recognise(const void* source, size_t size, bool is_readable);

}  // namespace clvet::inferred_types
