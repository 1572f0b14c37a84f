// Finds the barriers that the work-items of a group may not all reach, and where to check that they do.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <optional>
#include <vector>

#include "compiler/opencl_c/catalog/catalog.hpp"

namespace clvet::compiler {

/// A convergence point is a statement that the whole group must run together, because a call in it waits for the group.
struct ConvergencePlan {
  /// In these functions, a value that differs within the group can decide whether a convergence point is reached.
  llvm::DenseSet<const clang::FunctionDecl*> divergent_functions;
  /// Maps each convergence point of those functions to its call.
  llvm::DenseMap<const clang::Stmt*, const clang::CallExpr*> points;
  /// A backward jump can lead to these: the bodies of the loops around such points, and whatever has a label.
  llvm::DenseSet<const clang::Stmt*> loop_headers;
  /// The arguments of these async copies, and of these waits for them, may differ within the group.
  llvm::DenseSet<const clang::CallExpr*> non_uniform_copies;
};

/// Gives nothing when the checks could not be placed without risk to a correct kernel.
std::optional<ConvergencePlan> plan_convergence(const Catalog& catalog,
                                                const std::vector<const clang::FunctionDecl*>& functions);

}  // namespace clvet::compiler
