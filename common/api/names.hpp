// Gives the names of OpenCL's constants.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace clvet {

struct Constant {
  std::string_view group;  // its type in cl.h, such as "cl_mem_flags"; or "error", or "status" for an event's
  std::string_view name;
  int64_t value;
};

std::span<const Constant> all_constants();

/// Returns an empty name when the group has no such value.
std::string_view constant_name(std::string_view group, int64_t value);

/// Returns the name, or the value in hexadecimal.
std::string describe_constant(std::string_view group, int64_t value);

/// Returns text such as "CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR". Unknown bits come last, in hexadecimal.
std::string describe_flags(std::string_view group, uint64_t flags);

/// Returns text such as "CL_INVALID_KERNEL (-48)".
std::string describe_error(int32_t code);

}  // namespace clvet
