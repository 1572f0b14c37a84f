#pragma once

#include <string>

#include "cli/formats/difference_map.hpp"

namespace clvet::cli {

/// Draws where in a buffer or an image the values differ.
std::string difference_picture(const DifferenceMap& map);

}  // namespace clvet::cli
