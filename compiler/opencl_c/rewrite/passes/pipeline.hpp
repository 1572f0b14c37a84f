// Lists the passes. Each is made by a function in the file of its name, which gives null if the twin does not need it.
#pragma once

#include <array>
#include <memory>

#include "compiler/opencl_c/rewrite/pass.hpp"

namespace clvet::compiler {

std::unique_ptr<Pass> make_runaway_loops_pass(const PassContext& context);
std::unique_ptr<Pass> make_reconvergence_pass(const PassContext& context);
std::unique_ptr<Pass> make_temporaries_pass(const PassContext& context);
std::unique_ptr<Pass> make_races_pass(const PassContext& context);
std::unique_ptr<Pass> make_barrier_divergence_pass(const PassContext& context);
std::unique_ptr<Pass> make_division_by_zero_pass(const PassContext& context);
std::unique_ptr<Pass> make_uninitialized_pass(const PassContext& context);
std::unique_ptr<Pass> make_async_copies_pass(const PassContext& context);
std::unique_ptr<Pass> make_non_finite_pass(const PassContext& context);
std::unique_ptr<Pass> make_inner_bounds_pass(const PassContext& context);
std::unique_ptr<Pass> make_integer_ranges_pass(const PassContext& context);
std::unique_ptr<Pass> make_unset_variables_pass(const PassContext& context);
std::unique_ptr<Pass> make_value_reports_pass(const PassContext& context);
std::unique_ptr<Pass> make_kernel_exits_pass(const PassContext& context);
std::unique_ptr<Pass> make_loop_versioning_pass(const PassContext& context);
std::unique_ptr<Pass> make_bounds_pass(const PassContext& context);
std::unique_ptr<Pass> make_image_bounds_pass(const PassContext& context);
std::unique_ptr<Pass> make_lvalue_accesses_pass(const PassContext& context);
std::unique_ptr<Pass> make_builtin_accesses_pass(const PassContext& context);
std::unique_ptr<Pass> make_provenance_propagation_pass(const PassContext& context);

/// A pass that wraps a node must come before those that rewrite the same node.
inline constexpr std::array kPipeline{
    // These keep the checks from changing what a kernel does.
    make_runaway_loops_pass,
    make_reconvergence_pass,
    make_temporaries_pass,

    // These are the deep checks.
    make_races_pass,
    make_barrier_divergence_pass,
    make_division_by_zero_pass,
    make_inner_bounds_pass,
    make_uninitialized_pass,
    make_async_copies_pass,  // It needs to know whether the passes above asked for shadows.
    make_non_finite_pass,
    make_integer_ranges_pass,
    make_unset_variables_pass,
    make_value_reports_pass,
    make_kernel_exits_pass,

    // These check addresses.
    make_loop_versioning_pass,  // Its conditions take the place of the next pass's.
    make_bounds_pass,
    make_image_bounds_pass,

    // These check nothing. They call the other passes' hooks at each access, and carry objects along with pointers.
    make_lvalue_accesses_pass,
    make_builtin_accesses_pass,
    make_provenance_propagation_pass,
};

}  // namespace clvet::compiler
