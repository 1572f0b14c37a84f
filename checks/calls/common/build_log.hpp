// Reads the places in a driver's build log, which names the program's source as it pleases.
#pragma once

#include "checks/check.hpp"

namespace clvet::checks {

/// Adds the log as a detail, with the user's own file for each place, and points the finding at the first error.
void show_build_log(Finding& finding, std::string_view log, const Program* program);

/// Returns the compiler's first complaint, without its place.
std::string_view first_complaint(std::string_view log);

}  // namespace clvet::checks
