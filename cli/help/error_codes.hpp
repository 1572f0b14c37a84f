#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace clvet::cli {

struct ErrorCode {
  int32_t value;
  std::string_view name;
  std::string_view meaning;
  std::string_view advice;  // may be empty
  std::string_view checks;  // ids that name the exact cause, separated by spaces
};

/// The codes of the core specification and of the common extensions, whatever headers clvet was built with.
std::span<const ErrorCode> all_error_codes();

}  // namespace clvet::cli
