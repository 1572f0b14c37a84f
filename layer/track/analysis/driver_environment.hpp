// Finds what the environment makes a driver's compiler do beyond the application's options.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/kernel/build_inputs.hpp"

namespace clvet {

/// Returns what the platform's driver would add to a build that started now.
DriverOptions driver_options(std::string_view platform);

/// Lists the other variables that may change what a driver compiles, with their values, for the keys of the cache.
std::string driver_settings();

/// The driver adds the environment's options to clvet's own builds too. This returns directives that take their macros
/// away again, or nothing if the other options are no longer those that the unit was built with.
std::optional<std::string> undo_driver_options(std::string_view platform, const TranslationUnit& unit);

inline constexpr const char* kDriverOptionsChanged =
    "the build options in the driver's environment have changed since the program was built";

}  // namespace clvet
