// toml++ 3.3 has undefined behaviour when certain non-ASCII characters, such as U+00E9, stand where it looks for white
// space. So the parser never sees them: they move to an unassigned plane on the way in, and move back on the way out.
#pragma once

#include <string>
#include <string_view>

namespace clvet {

/// Tells by the byte order mark that Windows writes.
inline bool is_utf16(std::string_view text) { return text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"); }

/// Keeps the number of characters, and so every line and column.
std::string to_toml_input(std::string_view text);

/// Restores a key, a value or an error message that came from the parser.
std::string from_toml_input(std::string_view text);

}  // namespace clvet
