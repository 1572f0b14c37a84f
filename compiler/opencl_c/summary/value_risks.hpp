// Records when integer arithmetic would overflow or divide by zero, so that a proof can spare deep mode those checks.
#pragma once

#include <clang/AST/OperationKinds.h>

#include "compiler/opencl_c/summary/execution.hpp"

namespace clvet::compiler {

void record_value_risks(Execution& execution, clang::BinaryOperatorKind op, const Operand& a, const Operand& b,
                        const Shape& result);

}  // namespace clvet::compiler
