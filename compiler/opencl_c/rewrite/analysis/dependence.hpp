// Finds the code that runs, or not, depending on some kind of value.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include <vector>

#include "compiler/opencl_c/catalog/catalog.hpp"

namespace clvet::compiler {

/// It ignores the order of assignments and which call a function is in, so it errs towards "depends".
class Dependence {
 public:
  enum class On : uint8_t {
    work_item,      // whatever can differ within a work-group; control counts from the entry of each function
    atomic_result,  // control carries into callees, and on past a loop that spins on an atomic
  };

  Dependence(On source, const Catalog& catalog, const std::vector<const clang::FunctionDecl*>& functions);

  bool depends(const clang::Stmt* value) const;
  bool controls(const clang::Stmt* node) const { return controlled_.contains(node); }

 private:
  struct Walk {
    const clang::FunctionDecl* function = nullptr;
    std::vector<const clang::Stmt*> enclosing;  // loops and switches
    bool controls_rest = false;                 // a return or a spin decides whether what follows runs
  };

  bool is_source(const clang::CallExpr& call) const;
  void walk(const clang::Stmt* node, bool controlled, Walk& state);
  void walk_loop(const clang::Stmt* loop, const clang::Expr* condition, bool controlled, Walk& state);
  void note_jump(const clang::Stmt* jump, Walk& state);
  void note_store(const clang::Expr* lvalue);
  void note_call(const clang::CallExpr& call, bool controlled, Walk& state);
  void note_values(const clang::Stmt* node, bool controlled, Walk& state);

  template <class Set, class Value>
  void add(Set& set, Value value) {
    changed_ |= set.insert(value).second;
  }

  On source_;
  const Catalog& catalog_;
  bool changed_ = false;
  llvm::DenseSet<const clang::Decl*> values_;  // variables, and functions for their results
  llvm::DenseSet<const clang::Stmt*> controlled_;
  llvm::DenseSet<const clang::Stmt*> exited_early_;  // loops, switches and function bodies
  llvm::DenseSet<const clang::FunctionDecl*> spinning_;
};

}  // namespace clvet::compiler
