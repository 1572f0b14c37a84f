#pragma once

#include <string>

#include "cli/formats/report.hpp"

namespace clvet::cli {

/// The page needs no other file and runs no script.
std::string as_html(const Report& report);

}  // namespace clvet::cli
