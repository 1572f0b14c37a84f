#pragma once

#include "common/kernel/explanation.hpp"
#include "common/kernel/kernel_info.hpp"
#include "compiler/opencl_c/frontend/parsed_unit.hpp"

namespace clvet::compiler {

/// Describes the program, and gives each kernel its access summary or the reason why it has none.
ProgramInfo summarize(const ParsedProgram& units);

/// The summaries in the result say why they failed, if they did.
Explanation explain(const ParsedProgram& units, const std::string& kernel);

}  // namespace clvet::compiler
