#pragma once

#include "compiler/opencl_c/rewrite/pass.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {

/// Gives the alignment that the bounds check demands of a site; 1 when the kernel cannot misalign it.
uint32_t checked_alignment(const TwinPlan& plan, uint32_t site);

/// Gives the arguments that describe an access to __clv_check and to __clv_allows.
Code bounds_arguments(const TwinPlan& plan, const MemoryAccess& access);

}  // namespace clvet::compiler
