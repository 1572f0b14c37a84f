// Groups the variables of a kernel so that two accesses to the same memory fall into one set.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <vector>

#include "compiler/opencl_c/catalog/catalog.hpp"

namespace clvet::compiler {

/// A pointer shares a set with all that it is ever given. Two parameters of the kernel are taken to be apart.
class AliasSets {
 public:
  /// One member stands for each set.
  using Set = const clang::Decl*;
  /// This set holds the pointers that were made from integers, which may point anywhere.
  static constexpr Set kAnywhere = nullptr;

  AliasSets(const Catalog& catalog, const std::vector<const clang::FunctionDecl*>& functions);

  Set set_of(const clang::Decl* variable) const;
  Set set_of(const SiteNode& site) const;
  static bool may_overlap(Set a, Set b) { return a == b || a == kAnywhere || b == kAnywhere; }

 private:
  using Roots = llvm::SmallVector<const clang::Decl*, 2>;

  void add_roots(const clang::Stmt* value, Roots& roots) const;
  void join(Roots roots, const clang::Expr* value);
  void note(const clang::Stmt* node, const clang::FunctionDecl& function);

  const Catalog& catalog_;
  llvm::DenseMap<const clang::Decl*, const clang::Decl*> parents_;
};

}  // namespace clvet::compiler
