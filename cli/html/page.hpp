#pragma once

#include <string>

#include "cli/report/report.hpp"

namespace clvet::cli {

/// One page that needs no other file and runs no script.
std::string as_html(const Report& report);

}  // namespace clvet::cli
