// Estimates how many copies PoCL's compiler makes of a piece of code, by unrolling loops and by copying the rest of the
// kernel below each conditional barrier. The estimates decide only how a twin is written, and never what it checks.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <vector>

#include "compiler/opencl_c/analysis/node_search.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {

/// Describes a node as it stands in the kernel once every call has been inlined.
struct Occurrence {
  double copies = 0;
  uint32_t loop_depth = 0;  // of the deepest copy
};
using Occurrences = llvm::DenseMap<const clang::Stmt*, Occurrence>;

Occurrences count_occurrences(const TwinPlan& plan);

/// Lists the twin's functions so that each comes after those that it calls.
std::vector<const clang::FunctionDecl*> callees_first(const TwinPlan& plan);

/// Counts the different series of barriers that lead through a statement. Each gets its own copy of all that follows.
/// It remembers its answers, so ask about a call only when it is settled whether the callee is a state machine.
class BarrierPaths {
 public:
  explicit BarrierPaths(const TwinPlan& plan) : plan_(plan), waits_(plan.catalog, is_group_wait) {}

  double through(const clang::Stmt* node, const clang::ASTContext& context);
  double through(const clang::FunctionDecl& function);

 private:
  double count(const clang::Stmt& node, const clang::ASTContext& context);
  double through_branch(const clang::IfStmt& branch, const clang::ASTContext& context);
  double through_loop(const clang::Stmt& loop, const clang::ASTContext& context);

  const TwinPlan& plan_;
  NodeSearch waits_;
  llvm::DenseMap<const clang::Stmt*, double> answers_;
};

}  // namespace clvet::compiler
