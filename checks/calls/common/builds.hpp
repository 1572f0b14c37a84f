// What a program holds, as far as its builds tell.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "layer/model/finding.hpp"

namespace clvet::checks {

enum class BuildProduct : uint8_t { unknown, nothing, linkable, executable };

BuildProduct product_of(const Program& program, const ProgramBuild& build);

/// Whether it certainly has an executable for none of its devices.
bool lacks_executable(const Program& program);

/// Such as "was never built", to follow the program's name.
std::string describe_builds(const Program& program);

/// Shows where the program was made and last built.
Finding& show_builds(Finding& finding, const Program& program);

}  // namespace clvet::checks
