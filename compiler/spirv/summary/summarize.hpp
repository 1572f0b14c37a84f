#pragma once

#include "compiler/algebra/trace.hpp"
#include "compiler/spirv/catalog/catalog.hpp"

namespace clvet::compiler::spirv {

/// Gives the kernel's description with its summary, and with the embedded pointers that this follows.
KernelInfo summarize(const Catalog& catalog, const Kernel& kernel, ProgramBudget& budget);

}  // namespace clvet::compiler::spirv
