// A pass that turns `return` into a jump keeps the function's result in a variable until the function ends.
#pragma once

#include "compiler/opencl_c/rewrite/provenance.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"

namespace clvet::compiler {

/// Declares that variable, with a value of zero. Call it once for a function.
void declare_kept_result(Rewriter& rewriter);
/// Gives a statement that evaluates what `exit` returns, and keeps it.
Code keep_result(const clang::ReturnStmt& exit, Rewriter& rewriter, Provenance& provenance);
/// Gives the statement that returns it, or nothing for a function without a result.
Code return_kept_result(const Rewriter& rewriter);

}  // namespace clvet::compiler
