// These functions read a call's arguments by name, and through pointers that may be wild.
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

/// Returns the name of what a clGet*Info call asks for, or else its number.
std::string describe_query(const CallFrame& frame);

/// Returns the name of the core constant with this value, or an empty string. Flags are not considered.
std::string_view core_enumerant(uint64_t value);

/// Tells whether an extension or a later OpenCL could give this number to a property, a query or a format.
bool may_be_extension_enumerant(uint64_t value);

bool is_readable(const void* address);

/// Returns nothing when some of the text cannot be read. The text is cut short after `limit` characters.
std::optional<std::string> read_text(const char* text, size_t limit = 4096);

}  // namespace clvet::checks
