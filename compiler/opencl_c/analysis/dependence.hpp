// Finds the code that runs, or not, depending on some kind of value.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include <vector>

#include "compiler/opencl_c/analysis/alias_sets.hpp"
#include "compiler/opencl_c/catalog/catalog.hpp"

namespace clvet::compiler {

/// Names the expressions whose values a Dependence follows. They are followed through memory too.
struct ValueSources {
  llvm::DenseSet<const clang::Stmt*> nodes;
  const AliasSets* aliases = nullptr;
};

/// It ignores the order of assignments and which call a function is in, so it errs towards "depends".
class Dependence {
 public:
  enum class On : uint8_t {
    work_item,        // This is whatever can differ within a work-group. Control counts from each function's entry.
    sources,          // These are the given sources. Control carries into callees.
    awaited_sources,  // Control also carries on past a loop that they decide, since it may be waiting for them.
  };

  Dependence(On kind, const Catalog& catalog, const std::vector<const clang::FunctionDecl*>& functions,
             ValueSources sources = ValueSources());

  bool depends(const clang::Stmt* value) const;
  bool controls(const clang::Stmt* node) const { return controlled_.contains(node); }
  /// Says whether the values control an access or go into its address.
  bool decides(const SiteNode& site) const;

 private:
  struct Walk {
    const clang::FunctionDecl* function = nullptr;
    std::vector<const clang::Stmt*> enclosing;  // loops and switches
    bool controls_rest = false;                 // A return or a wait decides whether what follows runs.
    bool has_labels = false;                    // A goto may lead back to what has been walked.
  };

  bool is_dependent_memory(AliasSets::Set memory) const;
  bool loads_dependent_memory(const clang::Expr& value) const;
  void walk(const clang::Stmt* node, bool controlled, Walk& state);
  void walk_loop(const clang::Stmt* loop, const clang::Expr* condition, bool controlled, Walk& state);
  void note_jump(const clang::Stmt* jump, Walk& state);
  void note_wait(Walk& state);
  void note_variable(const clang::VarDecl& variable);
  void note_stores_of(const clang::Expr& expression);
  void note_store(const clang::Expr* lvalue);
  void note_call(const clang::CallExpr& call, bool controlled, Walk& state);
  void note_values(const clang::Stmt* node, bool controlled, Walk& state);

  template <class Set, class Value>
  void add(Set& set, Value value) {
    changed_ |= set.insert(value).second;
  }

  On kind_;
  ValueSources sources_;
  const Catalog& catalog_;
  bool changed_ = false;
  llvm::DenseSet<const clang::Decl*> values_;  // variables, and functions for their results
  llvm::DenseSet<AliasSets::Set> memory_;
  llvm::DenseSet<const clang::Stmt*> controlled_;
  llvm::DenseSet<const clang::Stmt*> exited_early_;  // loops, switches and function bodies
  llvm::DenseSet<const clang::FunctionDecl*> waiting_;
};

}  // namespace clvet::compiler
