// C++ for OpenCL is compiled to SPIR-V, where its templates, references and operators are plain functions and pointers.
#pragma once

#include "compiler/opencl_c/frontend/parsed_unit.hpp"

namespace clvet::compiler {

/// Serves a request whose units all have code.
HelperResponse serve_as_spirv(HelperRequest request, const ParsedProgram& units);

}  // namespace clvet::compiler
