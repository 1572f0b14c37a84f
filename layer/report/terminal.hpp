// The layer prints on stderr through these functions.
#pragma once

#include <string_view>

#include "common/formats/record.hpp"

namespace clvet {

/// The text must end in a newline.
void print(std::string_view text);

/// Tells of a problem of clvet's own, even under --quiet.
void warn(std::string_view message);

/// Prints the finding unless --quiet or the lack of --notes hides it.
void print_finding(const FindingRecord& finding);
void print_follow_on(const FindingRecord& finding, std::string_view id_of_cause);

bool prints_color();

}  // namespace clvet
