// Searches the code that a statement can run, in the functions that it calls too.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <functional>
#include <utility>

#include "compiler/opencl_c/catalog/catalog.hpp"

namespace clvet::compiler {

/// It remembers its answers, so asking about every statement of a function takes linear time.
class NodeSearch {
 public:
  using Test = std::function<bool(const clang::Stmt*)>;

  NodeSearch(const Catalog& catalog, Test test) : catalog_(catalog), test_(std::move(test)) {}

  /// Says whether running the node can reach one that passes the test.
  bool finds_in(const clang::Stmt* node);

 private:
  const Catalog& catalog_;
  Test test_;
  llvm::DenseMap<const clang::Stmt*, bool> answers_;
};

/// Says whether the node calls a built-in in which a work-group can wait for its members.
bool is_group_wait(const clang::Stmt* node);

}  // namespace clvet::compiler
