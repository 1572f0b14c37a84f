#include "compiler/opencl_c/rewrite/barrier_merging.hpp"

#include <clang/AST/ParentMap.h>

#include <optional>

#include "compiler/opencl_c/analysis/dependence.hpp"
#include "compiler/opencl_c/analysis/node_search.hpp"
#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/rewrite/code_copies.hpp"

namespace clvet::compiler {
namespace {

// A state machine runs more slowly, so a few paths are left to the driver.
constexpr double kMaxBarrierPaths = 8;

/// Gives the statement `call(...);`, `x = call(...);` or `T x = call(...);`, and null if the call is in any other
/// place.
const clang::Stmt* simple_statement_of(const clang::CallExpr& call, const clang::ParentMap& parents) {
  const clang::Stmt* statement = &call;
  const clang::Stmt* parent = parents.getParentIgnoreParenCasts(const_cast<clang::CallExpr*>(&call));
  const auto* assignment = llvm::dyn_cast<clang::BinaryOperator>(parent);
  if (llvm::isa<clang::DeclStmt>(parent) || (assignment && assignment->isAssignmentOp())) statement = parent;

  parent = parents.getParent(statement);
  for (const clang::Stmt* outer = parent; outer; outer = parents.getParent(outer)) {
    if (llvm::isa<clang::Expr>(outer)) return nullptr;
  }
  if (const auto* branch = llvm::dyn_cast<clang::IfStmt>(parent))
    return statement == branch->getCond() ? nullptr : statement;
  const bool stands_alone = statement == loop_body(parent) || llvm::isa<clang::CompoundStmt, clang::SwitchCase>(parent);
  return stands_alone ? statement : nullptr;
}

class BarrierMerger {
 public:
  BarrierMerger(TwinPlan& plan, ConvergencePlan& convergence)
      : plan_(plan), convergence_(convergence), waits_(plan.catalog, is_group_wait) {}

  void merge() {
    BarrierPaths paths(plan_);
    for (const clang::FunctionDecl* function : callees_first(plan_)) {
      if (plan_.state_machines.contains(function) || paths.through(*function) <= kMaxBarrierPaths) continue;
      if (!whole_groups_make_calls()) return;
      make_state_machine(*function);
    }
  }

 private:
  bool can_wait(const clang::CallExpr& call) {
    const clang::FunctionDecl* callee = plan_.catalog.definition_called_by(call);
    return callee ? waits_.finds_in(callee->getBody()) : is_group_wait(&call);
  }

  // Only some work-items may call a function that then does not wait, but a state machine always does.
  bool whole_groups_make_calls() {
    if (!varying_) varying_.emplace(Dependence::On::work_item, plan_.catalog, plan_.functions);
    return llvm::none_of(plan_.calls(), [&](const clang::CallExpr* call) {
      return !is_barrier(*call) && can_wait(*call) && varying_->controls(call);
    });
  }

  void make_state_machine(const clang::FunctionDecl& function) {
    const clang::ParentMap parents(function.getBody());
    ConvergencePlan added;
    const bool is_unfit = any_node(function.getBody(), [&](const clang::Stmt* node) {
      if (waits_.finds_in(loop_body(node))) added.loop_headers.insert(loop_body(node));
      if (const auto* label = llvm::dyn_cast<clang::LabelStmt>(node)) added.loop_headers.insert(label->getSubStmt());
      const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
      if (!call || !can_wait(*call)) return false;
      const clang::Stmt* statement = simple_statement_of(*call, parents);
      added.points.try_emplace(statement, call);
      return !statement;
    });
    if (is_unfit) return;
    plan_.state_machines.insert(&function);
    convergence_.points.insert(added.points.begin(), added.points.end());
    convergence_.loop_headers.insert(added.loop_headers.begin(), added.loop_headers.end());
  }

  TwinPlan& plan_;
  ConvergencePlan& convergence_;
  NodeSearch waits_;
  std::optional<Dependence> varying_;  // Few kernels need this.
};

}  // namespace

void merge_barriers(TwinPlan& plan, ConvergencePlan& convergence) { BarrierMerger(plan, convergence).merge(); }

}  // namespace clvet::compiler
