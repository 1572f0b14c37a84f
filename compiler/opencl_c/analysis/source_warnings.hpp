// Finds the likely mistakes that a program's source shows by itself.
#pragma once

#include "compiler/opencl_c/catalog/catalog.hpp"

namespace clvet::compiler {

/// Adds the warnings of every function to the program, and tells each kernel which of them it can reach.
void add_source_warnings(const ParsedProgram& units, const Catalog& catalog, ProgramInfo& program);

}  // namespace clvet::compiler
