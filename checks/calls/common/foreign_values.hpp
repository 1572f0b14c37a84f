// Only the driver knows all flags and properties outside the core, so they are judged once it has refused a call.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "layer/runtime/call_frame.hpp"

namespace clvet::checks {

struct ForeignValue {
  std::string_view argument;
  std::string text;            // its name if it is well known, or else its number
  std::string_view extension;  // that defines it, if it is well known
};

/// Returns the first value outside the core in a call that failed with a code for bad flags or properties.
std::optional<ForeignValue> find_refused_value(const CallFrame& frame);

}  // namespace clvet::checks
