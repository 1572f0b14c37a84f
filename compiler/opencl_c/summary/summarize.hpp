#pragma once

#include "common/kernel/kernel_info.hpp"
#include "compiler/opencl_c/frontend/parsed_unit.hpp"

namespace clvet::compiler {

/// Describes the program, and gives each kernel its access summary or the reason why it has none.
ProgramInfo summarize(const ParsedProgram& units);

}  // namespace clvet::compiler
