// Reads the options of clBuildProgram.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clvet::compiler {

struct BuildOptions {
  std::string language;                      // such as "CL1.2"; empty when the driver chooses
  std::string directives;                    // what -D, -U and -include amount to
  std::vector<std::string> clang_arguments;  // include paths, and the options that change what the source means
};

BuildOptions parse_build_options(std::string_view options);

}  // namespace clvet::compiler
