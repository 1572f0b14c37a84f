// Sorts build options by what they do to the meaning of a source.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clvet {

struct BuildOption {
  enum class Kind : uint8_t {
    define,
    undefine,
    include_file,
    include_folder,
    language,  // -cl-std or -x
    semantic,  // Clang has the option too, and it changes the types or the macros of a source.
    warning,
    neutral,  // It changes the driver's code and perhaps its macros, but nothing else about a source.
    unknown,
  };

  Kind kind = Kind::unknown;
  std::string text;   // This is the option as it was written, with its value.
  std::string value;  // It keeps its quotes.
};

std::vector<BuildOption> parse_options(std::string_view options);

/// Gives the name of the macro that a -D or a -U is about.
std::string macro_name_of(const BuildOption& option);

/// Gives the options that still matter once a source is preprocessed, each after a space. It leaves out warnings.
std::string code_options(std::string_view options);

}  // namespace clvet
