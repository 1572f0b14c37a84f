// Finds the private variables that are declared without a value, and the reads that may meet one before it is set.
#pragma once

#include <clang/AST/ParentMap.h>
#include <llvm/ADT/DenseSet.h>

#include <vector>

#include "compiler/opencl_c/catalog/catalog.hpp"

namespace clvet::compiler {

class UnsetVariables {
 public:
  UnsetVariables(const Catalog& catalog, const std::vector<const clang::FunctionDecl*>& functions);

  /// Says whether some read may find the variable, or a part of it, unset.
  bool contains(const clang::VarDecl* variable) const { return variables_.contains(variable); }
  /// Says whether a pointer may lead to a variable that it contains.
  bool is_exposed(const clang::VarDecl* variable) const { return exposed_.contains(variable); }
  bool may_be_unset(const clang::Expr& lvalue) const;
  /// Says whether a site may reach an unset variable through a pointer.
  bool may_reach_unset(uint32_t site) const;

 private:
  void survey(const clang::FunctionDecl& function);
  void note_use(const clang::DeclRefExpr& name, const clang::ParentMap& parents);

  const Catalog& catalog_;
  llvm::DenseSet<const clang::VarDecl*> variables_;
  /// Each pair has a variable and a block or a loop, in the rest of which the variable is set.
  llvm::DenseSet<std::pair<const clang::VarDecl*, const clang::Stmt*>> assigned_;
  llvm::DenseSet<const clang::Expr*> safe_names_;
  llvm::DenseSet<const clang::VarDecl*> exposed_;
  bool has_struct_ = false;  // A copy of a struct takes its unset members along.
};

}  // namespace clvet::compiler
