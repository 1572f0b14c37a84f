// Includes toml++ as clvet needs it.
#pragma once

// toml++ 3.3 asserts that a table's header starts with a key, and under NDEBUG it assumes so. With neither, it reports
// the error. TOML_ASSERT is its documented hook.
#pragma push_macro("NDEBUG")
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

#include <sstream>
#include <string>

#include "common/base/text.hpp"

namespace clvet {

/// Returns the text in quotes, as a file would have it.
inline std::string toml_string(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value<std::string>(printable(text)), toml::format_flags::allow_unicode_strings);
  return out.str();
}

}  // namespace clvet
