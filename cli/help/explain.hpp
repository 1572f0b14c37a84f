// `clvet explain` and `clvet checks` print these texts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clvet::cli {

/// The topic is a check's id, or an OpenCL error code by number or name. Throws Misuse for anything else.
std::string explain(std::string_view topic, bool color);

/// Lists the ids and the names of the error codes.
std::vector<std::string_view> all_topics();

std::string checks_as_text(bool color);
std::string checks_as_markdown();

}  // namespace clvet::cli
