#pragma once

#include "compiler/spirv/twin/runtime.hpp"

namespace clvet::compiler::spirv {

/// Writes one of the kernel's functions with its checks, and adds the ids of the original that it keeps to `kept`.
void write_function(const TwinPlan& plan, const Runtime& runtime, Declarations& declarations,
                    const FunctionFacts& facts, Words& functions, std::set<Id>& kept);

}  // namespace clvet::compiler::spirv
