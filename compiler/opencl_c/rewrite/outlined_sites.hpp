// PoCL's time to compile a function grows faster than the number of its branches, and every check adds some. So a large
// twin has only its most deeply nested checks in place. Each other access is one call to a routine that checks and
// makes it, and all accesses of one form share that routine.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {

/// The rewriter must have all its passes.
llvm::DenseSet<uint32_t> choose_outlined_sites(const TwinPlan& plan, const Rewriter& rewriter);

}  // namespace clvet::compiler
