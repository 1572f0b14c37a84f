// Several checks share these phrases.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "layer/model/command.hpp"

namespace clvet::checks {

/// Says why a finding that rests on Command::has_assumed_accesses is only a warning.
inline constexpr std::string_view kAssumedAccess =
    "clvet has no summary of the kernel, and assumes that it touches this argument";

/// Returns text such as "bytes [16, 32)".
std::string bytes_text(ByteRange bytes);

/// Returns such text for bytes of a storage, counted from the start of this memory object.
std::string bytes_within(const Memory& memory, ByteRange in_storage);

/// Returns text such as "buffer #1: 4096 bytes", and says where a sub-buffer lies.
std::string memory_text(const Memory& memory);

/// Returns text such as "64" or "16 x 16".
std::string sizes_text(std::span<const size_t> sizes);

/// Names the memory of an access as the command knows it, such as "'out' (argument 1, buffer #2)".
std::string accessed_text(const Command& command, const Access& access);

/// Returns text such as "for writing (CL_MAP_WRITE)".
std::string purpose_text(const Mapping& mapping);

/// Returns text such as "a buffer" or "an event".
std::string with_article(std::string_view noun);

}  // namespace clvet::checks
