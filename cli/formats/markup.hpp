#pragma once

#include <string>
#include <string_view>

namespace clvet::cli {

/// Escapes any bytes for use as the text of an XML or HTML element, or of an attribute in double quotes. Lines stay
/// lines.
std::string escaped(std::string_view text);

}  // namespace clvet::cli
