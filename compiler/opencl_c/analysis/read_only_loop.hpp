// Finds loops that change nothing but private variables. Such a loop can be abandoned and run again.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

#include <optional>

#include "compiler/opencl_c/catalog/catalog.hpp"

namespace clvet::compiler {

/// Describes `for (...; variable < bound; variable += step)`, where nothing else changes the three.
struct Counter {
  const clang::VarDecl* variable = nullptr;
  const clang::Expr* bound = nullptr;
  const clang::Expr* step = nullptr;  // null for ++
};

struct ReadOnlyLoop {
  const clang::Stmt* start = nullptr;  // this and the next two may be null
  const clang::Expr* condition = nullptr;
  const clang::Expr* increment = nullptr;
  const clang::Stmt* body = nullptr;
  /// Only variables that outlive an iteration are listed.
  llvm::SetVector<const clang::VarDecl*> changed;
  llvm::SetVector<uint32_t> sites;
  std::optional<Counter> counter;
  llvm::SetVector<uint32_t> counted_sites;  // `pointer[counter]`, with a pointer that stays the same
};

/// Gives nothing unless the node is such a loop, with no loop inside it.
std::optional<ReadOnlyLoop> read_only_loop_at(const clang::Stmt* node, const Catalog& catalog);

}  // namespace clvet::compiler
