// These functions tell from a program's builds what it holds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "layer/model/finding.hpp"

namespace clvet::checks {

enum class BuildProduct : uint8_t { unknown, nothing, linkable, executable };

BuildProduct product_of(const Program& program, const ProgramBuild& build);

/// Tells whether it is certain that none of the program's devices has an executable.
bool lacks_executable(const Program& program);

/// Returns text such as "was never built", to follow the program's name.
std::string describe_builds(const Program& program);

/// Shows where the program was made and last built.
Finding& show_builds(Finding& finding, const Program& program);

}  // namespace clvet::checks
