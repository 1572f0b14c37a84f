// Writes the twin's side of twin_abi.hpp: its hidden parameters, and the code that unpacks them.
#pragma once

#include "compiler/device/code.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {

/// Names the variable that holds the object of a function's parameter.
Code parameter_object_name(unsigned index);
Code object_id(uint32_t number, AddressSpace space);

/// Gives statements that set `variable` to `object`, attach its shadows, and let look-ups find it.
Code register_object(const TwinPlan& plan, uint32_t number, AddressSpace space, const Code& variable,
                     const Code& object);

Code hidden_parameters(const TwinPlan& plan);
/// Gives statements that set up the work-item's context, `__clv`.
Code context_setup(const TwinPlan& plan);
/// Gives statements that declare the objects of the kernel's parameters.
Code parameter_objects(const TwinPlan& plan);

/// Gives all that stands before the user's code. It depends on what rewriting the functions has found.
Code prelude(const TwinPlan& plan, const clang::ASTContext& context);

}  // namespace clvet::compiler
