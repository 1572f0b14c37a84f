#pragma once

#include "common/formats/suppressions.hpp"

namespace clvet {

/// Returns the entries of the file that CLVET_SUPPRESS names. The first call reads it.
const Suppressions& suppressions();

}  // namespace clvet
