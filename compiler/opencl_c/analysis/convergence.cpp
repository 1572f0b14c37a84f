#include "compiler/opencl_c/analysis/convergence.hpp"

#include <clang/AST/ParentMap.h>

#include "compiler/opencl_c/analysis/copy_events.hpp"
#include "compiler/opencl_c/analysis/dependence.hpp"
#include "compiler/opencl_c/analysis/node_search.hpp"
#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"

namespace clvet::compiler {
namespace {

class GroupWaitFinder {
 public:
  explicit GroupWaitFinder(const Catalog& catalog) : catalog_(catalog), waits_(catalog, is_group_wait) {}

  /// Says whether the node is a call in which the group can wait for its members.
  bool can_wait(const clang::Stmt* node) {
    const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
    if (!call) return false;
    const clang::FunctionDecl* definition = catalog_.definition_called_by(*call);
    return definition ? waits_.finds_in(definition->getBody()) : is_group_wait(call);
  }

  /// Says whether it is wrong for only some work-items to run this. Loops are taken to run.
  bool always_waits(const clang::Stmt* node) {
    if (llvm::isa<clang::IfStmt, clang::SwitchStmt, clang::ConditionalOperator>(node)) return false;
    if (can_wait(node)) {
      const clang::FunctionDecl* definition = catalog_.definition_called_by(*llvm::cast<clang::CallExpr>(node));
      if (!definition || always_waits(definition->getBody())) return true;
    }
    for (const clang::Stmt* child : evaluated_children(node)) {
      if (always_waits(child)) return true;
      if (any_node(child, [](const clang::Stmt* inner) { return llvm::isa<clang::ReturnStmt>(inner); })) break;
    }
    return false;
  }

 private:
  const Catalog& catalog_;
  NodeSearch waits_;
};

bool stands_as_statement(const clang::Stmt* node, const clang::Stmt* parent) {
  if (const auto* branch = llvm::dyn_cast<clang::IfStmt>(parent)) return node != branch->getCond();
  return node == loop_body(parent) || llvm::isa<clang::CompoundStmt, clang::SwitchCase, clang::LabelStmt>(parent);
}

/// Gives the statement that makes the call exactly once each time it runs, or null if there is none that a jump can
/// reach.
const clang::Stmt* statement_making(const clang::CallExpr* call, const clang::ParentMap& parents) {
  const clang::Stmt* statement = nullptr;
  const clang::Stmt* node = call;
  for (const clang::Stmt* parent = parents.getParent(node); parent; node = parent, parent = parents.getParent(node)) {
    if (llvm::isa<clang::StmtExpr>(parent)) return nullptr;
    if (!statement && stands_as_statement(node, parent)) statement = node;
    if (statement) continue;
    const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(parent);
    if (binary && binary->isLogicalOp() && node == binary->getRHS()) return nullptr;
    if (llvm::isa<clang::ConditionalOperator, clang::ForStmt, clang::WhileStmt, clang::DoStmt>(parent)) return nullptr;
  }
  return statement;
}

}  // namespace

std::optional<ConvergencePlan> plan_convergence(const Catalog& catalog,
                                                const std::vector<const clang::FunctionDecl*>& functions) {
  const Dependence varying(Dependence::On::work_item, catalog, functions);
  GroupWaitFinder finder(catalog);
  ConvergencePlan plan;
  for (const clang::FunctionDecl* function : functions) {
    std::vector<const clang::CallExpr*> calls;
    for_each_node(function->getBody(), [&](const clang::Stmt* node) {
      if (finder.can_wait(node)) calls.push_back(llvm::cast<clang::CallExpr>(node));
    });
    for (const clang::CallExpr* call : calls) {
      const auto varies = [&](const clang::Expr* argument) {
        return !argument->getType()->isEventT() && varying.depends(argument);
      };
      if (is_async_copy(*call) && llvm::any_of(call->arguments(), varies)) plan.non_uniform_copies.insert(call);
      if (builtin_name(*call) != "wait_group_events") continue;
      if (varies(call->getArg(0)) || varying.depends(first_event_of(call->getArg(1)).index))
        plan.non_uniform_copies.insert(call);
    }
    if (llvm::none_of(calls, [&](const clang::CallExpr* call) { return varying.controls(call); })) continue;
    plan.divergent_functions.insert(function);
    const clang::ParentMap parents(function->getBody());
    for (const clang::CallExpr* call : calls) {
      const clang::Stmt* statement = statement_making(call, parents);
      if (!statement || (varying.controls(call) && !finder.always_waits(call))) return std::nullopt;
      plan.points.try_emplace(statement, call);
    }
    for_each_node(function->getBody(), [&](const clang::Stmt* node) {
      if (const auto* label = llvm::dyn_cast<clang::LabelStmt>(node)) plan.loop_headers.insert(label->getSubStmt());
      const clang::Stmt* body = loop_body(node);
      if (any_node(body, [&](const clang::Stmt* inner) { return finder.can_wait(inner); }))
        plan.loop_headers.insert(body);
    });
  }
  return plan;
}

}  // namespace clvet::compiler
