#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "common/formats/catalog.hpp"

namespace clvet::cli {

struct ErrorCode {
  int32_t value;
  std::string_view name;
  std::string_view meaning;
  std::string_view advice;      // may be empty
  std::vector<CheckId> checks;  // those that name the exact cause
};

/// Lists the codes of the core specification and of the common extensions, whatever headers clvet was built with.
std::span<const ErrorCode> all_error_codes();

}  // namespace clvet::cli
