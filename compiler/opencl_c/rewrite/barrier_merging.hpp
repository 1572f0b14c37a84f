// PoCL's work doubles with each conditional barrier in a series, since it copies all that follows one. A state machine
// has a single place where it waits, however many barriers its function has.
#pragma once

#include "compiler/opencl_c/analysis/convergence.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {

/// Adds the functions with too many paths through barriers to the plan's state machines, and their points and loop
/// headers to `convergence`. A function that a state machine might change is left as it is.
void merge_barriers(TwinPlan& plan, ConvergencePlan& convergence);

}  // namespace clvet::compiler
