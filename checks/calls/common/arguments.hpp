// Reading a call's arguments: by name, and through pointers that may be wild.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "layer/runtime/call_frame.hpp"
#include "layer/runtime/property_list.hpp"

namespace clvet::checks {

struct NamedArgument {
  std::string_view type;
  uint64_t value;
};

std::optional<NamedArgument> find_argument(const CallFrame& frame, std::string_view name);

/// The name of what a clGet*Info call asks for, or its number.
std::string describe_query(const CallFrame& frame);

/// The core constant with this value, of whatever type that is not a set of flags; empty when there is none.
std::string_view core_enumerant(uint64_t value);

/// Whether an extension, or a later version of OpenCL, could give this number to a property, a query or a format.
bool may_be_extension_enumerant(uint64_t value);

bool is_readable(const void* address);

/// Null when some of it cannot be read. It is cut short after `limit` characters.
std::optional<std::string> read_text(const char* text, size_t limit = 4096);

}  // namespace clvet::checks
