#include "compiler/opencl_c/analysis/copy_events.hpp"

#include <clang/AST/ParentMap.h>

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"

namespace clvet::compiler {
namespace {

void note_copy_result(const clang::CallExpr& copy, const clang::ParentMap& parents, EventPlan& plan) {
  const clang::Stmt* parent = parents.getParentIgnoreParenCasts(const_cast<clang::CallExpr*>(&copy));
  EventLocation result;
  if (const auto* assignment = llvm::dyn_cast<clang::BinaryOperator>(parent);
      assignment && assignment->isAssignmentOp()) {
    result = event_location_of(assignment->getLHS());
  } else if (const auto* list = llvm::dyn_cast<clang::InitListExpr>(parent)) {
    result.variable = variable_initialized_by(*list, parents.getParent(list));
    while (list->getInit(result.element)->IgnoreParenCasts() != &copy) ++result.element;
  } else if (llvm::isa<clang::DeclStmt>(parent)) {
    result.variable = variable_initialized_by(copy, parent);
  } else if (!llvm::isa<clang::Expr, clang::ReturnStmt>(parent)) {
    plan.discarded.insert(&copy);
    return;
  }
  const EventLocation chained = event_location_of(copy.getArg(copy.getNumArgs() - 1));
  if (!result.variable || (chained.variable && (chained.variable != result.variable || chained.index)))
    plan.traceable = false;
  plan.results[&copy] = result;
}

}  // namespace

EventLocation event_location_of(const clang::Expr* lvalue) {
  lvalue = lvalue->IgnoreParenImpCasts();
  const clang::Expr* index = nullptr;
  if (const auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(lvalue)) {
    lvalue = element->getBase()->IgnoreParenImpCasts();
    index = element->getIdx();
  }
  const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(lvalue);
  const auto* variable = name ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  if (!variable || llvm::isa<clang::ParmVarDecl>(variable) || variable->getType()->isPointerType()) return {};
  if (index && index->HasSideEffects(variable->getASTContext())) return {};
  return {variable, index};
}

EventLocation first_event_of(const clang::Expr* list) {
  const auto* address = llvm::dyn_cast<clang::UnaryOperator>(list->IgnoreParenImpCasts());
  return event_location_of(address && address->getOpcode() == clang::UO_AddrOf ? address->getSubExpr() : list);
}

EventPlan plan_events(const std::vector<const clang::FunctionDecl*>& functions) {
  EventPlan plan;
  for (const clang::FunctionDecl* function : functions) {
    const clang::ParentMap parents(function->getBody());
    for_each_node(function->getBody(), [&](const clang::Stmt* node) {
      const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
      if (call && is_async_copy(*call)) note_copy_result(*call, parents, plan);
      const auto* load = llvm::dyn_cast<clang::ImplicitCastExpr>(node);
      if (!load || load->getCastKind() != clang::CK_LValueToRValue || !load->getType()->isEventT()) return;
      const auto* user = llvm::dyn_cast_or_null<clang::CallExpr>(parents.getParent(load));
      if (!user || !is_async_copy(*user) || !event_location_of(load).variable) plan.traceable = false;
    });
  }
  return plan;
}

}  // namespace clvet::compiler
