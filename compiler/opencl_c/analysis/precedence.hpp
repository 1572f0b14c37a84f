// Finds the code after which a work-item may still reach one of some given nodes.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include <vector>

#include "compiler/opencl_c/catalog/catalog.hpp"

namespace clvet::compiler {

/// It ignores conditions and which call a function is in, so it errs towards "precedes".
class Precedence {
 public:
  Precedence(llvm::DenseSet<const clang::Stmt*> targets, const Catalog& catalog,
             const std::vector<const clang::FunctionDecl*>& functions);

  /// A target counts as preceding itself.
  bool precedes_a_target(const clang::Stmt* node) const { return preceding_.contains(node); }

 private:
  const clang::Stmt* body_called_by(const clang::Stmt* node) const;
  bool find_holders(const clang::Stmt* node);
  void mark(const clang::Stmt* node, bool is_followed);

  const Catalog& catalog_;
  llvm::DenseSet<const clang::Stmt*> targets_;
  llvm::DenseSet<const clang::Stmt*> searched_bodies_;
  llvm::DenseSet<const clang::Stmt*> holders_;  // These nodes have a target in them, or call a function that has.
  llvm::DenseSet<const clang::Stmt*> preceding_;
};

}  // namespace clvet::compiler
