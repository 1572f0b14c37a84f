// Records the fences of barriers, and the guards of barriers and their kin where those may differ within a group.
#pragma once

#include <llvm/ADT/MapVector.h>

#include <optional>
#include <span>
#include <vector>

#include "compiler/opencl_c/analysis/dependence.hpp"
#include "compiler/opencl_c/summary/execution.hpp"

namespace clvet::compiler {

class GroupCallRecorder {
 public:
  GroupCallRecorder(Execution& execution, const clang::FunctionDecl& kernel);

  /// Takes note of the value of an expression that decides a branch.
  void note_decision(const clang::Expr* expression, NodeId value);
  /// The execution is between these two while it inlines a call.
  void enter(const clang::CallExpr& call);
  void leave(const clang::CallExpr& call);
  /// Records a call to a built-in, if the whole group must make it.
  void record(const clang::CallExpr& call, std::span<const Operand> arguments);

  Ordering ordering() const { return ordering_; }
  std::vector<SummaryBarrier> barriers();
  std::vector<GroupCall> described_calls() const;

 private:
  bool may_vary(const clang::CallExpr& call) const { return varying_ && varying_->controls(&call); }
  void record_fences(const clang::CallExpr& barrier, const Operand& flags);

  Execution& execution_;
  Ordering ordering_;
  std::optional<Dependence> varying_;  // A kernel without group calls has none.
  std::vector<std::pair<const clang::CallExpr*, const clang::ASTContext*>> varying_callers_;
  std::vector<NodeId> uniform_;
  llvm::MapVector<const clang::CallExpr*, GroupCall> calls_;
};

}  // namespace clvet::compiler
