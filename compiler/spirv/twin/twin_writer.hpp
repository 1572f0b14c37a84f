#pragma once

#include "common/kernel/twin_source.hpp"
#include "compiler/spirv/catalog/catalog.hpp"

namespace clvet::compiler::spirv {

/// Writes a module that has only this kernel, with checks and without debug information. Throws CannotRewrite.
TwinSource write_twin(const Catalog& catalog, const Kernel& kernel, const TwinRequest& request);

}  // namespace clvet::compiler::spirv
