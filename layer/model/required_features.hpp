// Some calls need an optional feature, and a driver without it looks no further at their arguments.
#pragma once

#include <optional>
#include <span>

#include "layer/model/events.hpp"

namespace clvet {

/// Returns the error of a call that needs a feature which no device behind its first handle has.
std::optional<cl_int> missing_feature_code(CallId call, std::span<const HandleUse> handles);

}  // namespace clvet
