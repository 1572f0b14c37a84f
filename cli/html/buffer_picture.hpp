#pragma once

#include <string>

#include "common/formats/record.hpp"

namespace clvet::cli {

/// Draws the object as a bar, with the touched bytes on it and any overrun beside it.
std::string buffer_picture(const Extent& extent);

}  // namespace clvet::cli
