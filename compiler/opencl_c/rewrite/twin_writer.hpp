#pragma once

#include "common/kernel/twin_source.hpp"
#include "compiler/opencl_c/frontend/parsed_unit.hpp"

namespace clvet::compiler {

/// Throws CannotRewrite for a kernel that can have no twin.
TwinSource write_twin(const ParsedProgram& units, const TwinRequest& request);

}  // namespace clvet::compiler
