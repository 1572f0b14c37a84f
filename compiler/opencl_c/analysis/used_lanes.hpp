// Follows a value forwards, to tell the lanes that a kernel uses from those that it may throw away.
#pragma once

#include <clang/AST/ParentMap.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <utility>
#include <vector>

#include "compiler/opencl_c/catalog/catalog.hpp"

namespace clvet::compiler {

/// A mask has a bit for each lane. A scalar has lane 0.
using LaneMask = uint32_t;
inline constexpr LaneMask kAllLanes = UINT32_MAX;

class UsedLanes {
 public:
  UsedLanes(const Catalog& catalog, const std::vector<const clang::FunctionDecl*>& functions);

  /// Leaves out the lanes that no swizzle picks, and those that only reach a choice such as select().
  LaneMask of(const clang::Expr& value) const;
  /// Also gives none for a value that is used only under a later condition, or is weighted by a comparison's result.
  LaneMask surely_of(const clang::Expr& value) const;

 private:
  using Followed = llvm::DenseSet<std::pair<const clang::Decl*, const clang::Stmt*>>;

  LaneMask of_value(const clang::Stmt& value, Followed& followed) const;
  LaneMask of_operand(const clang::Stmt& value, const clang::BinaryOperator& user, Followed& followed) const;
  LaneMask of_argument(const clang::Stmt& value, const clang::CallExpr& user, Followed& followed) const;
  LaneMask of_assigned(const clang::BinaryOperator& assignment, Followed& followed) const;
  /// Follows a variable or a function's result from the assignment that set it, or from its start if that is null.
  LaneMask of_holder(const clang::Decl* holder, const clang::Stmt* assignment, Followed& followed) const;
  const clang::Stmt* overwrite_through(const clang::Expr& use, const clang::Stmt* earlier_assignment) const;
  bool is_only_used_in_branches(const clang::Decl* variable, const clang::Stmt* origin) const;
  bool is_within(const clang::Stmt* node, const clang::Stmt* outer) const;

  const Catalog& catalog_;
  clang::ParentMap parents_;
  llvm::DenseMap<const clang::Decl*, std::vector<const clang::Expr*>> uses_;  // of variables, and of results
  llvm::DenseMap<const clang::Stmt*, const clang::Decl*> holders_;            // of initialisers and returned values
};

}  // namespace clvet::compiler
