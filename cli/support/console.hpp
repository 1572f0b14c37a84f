// These functions keep the command's own messages apart from its results.
#pragma once

#include <stdexcept>
#include <string_view>
#include "common/formats/options.hpp"

namespace clvet::cli {

inline constexpr int kMisuseStatus = 2;

/// The command cannot do what was asked. The message names the cause.
class Misuse : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Prints one line on stderr, after "clvet: ".
void say(std::string_view message);

/// Writes to stdout.
void print_result(std::string_view text);

}  // namespace clvet::cli
