// The code that a twin has before the user's: the device library, and the start of the kernel.
#pragma once

#include <string>

#include "compiler/rewrite/twin_plan.hpp"

namespace clvet::compiler {

std::string object_id(uint32_t number, AddressSpace space);

/// Statements that set `holder` to `object`, with its shadows, and let look-ups find it.
std::string introduce_object(const TwinPlan& plan, uint32_t number, AddressSpace space, const std::string& holder,
                             const std::string& object);

std::string hidden_parameters(const TwinPlan& plan);
std::string kernel_prologue(const TwinPlan& plan);

/// Call this once every function is written.
std::string prelude(const TwinPlan& plan, const clang::ASTContext& context);

}  // namespace clvet::compiler
