#include "compiler/rewrite/synchronisation.hpp"

#include <clang/AST/ParentMap.h>

#include "compiler/catalog/builtins.hpp"
#include "compiler/rewrite/dependence.hpp"
#include "compiler/rewrite/tree.hpp"

namespace clvet::compiler {
namespace {

class MeetingFinder {
 public:
  explicit MeetingFinder(const Catalog& catalog) : catalog_(catalog) {}

  /// Whether the node is a call in which the group can wait for its members.
  bool can_wait(const clang::Stmt* node) {
    const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
    if (!call) return false;
    const clang::FunctionDecl* definition = definition_of(*call);
    if (!definition) return is_group_function(*call);
    if (const auto [known, is_new] = can_wait_.try_emplace(definition, false); !is_new) return known->second;
    const bool waits = any_node(definition->getBody(), [&](const clang::Stmt* inner) { return can_wait(inner); });
    return can_wait_[definition] = waits;
  }

  /// Whether it is wrong for only some work-items to run this. Loops are taken to run.
  bool always_waits(const clang::Stmt* node) {
    if (llvm::isa<clang::IfStmt, clang::SwitchStmt, clang::ConditionalOperator>(node)) return false;
    if (can_wait(node)) {
      const clang::FunctionDecl* definition = definition_of(*llvm::cast<clang::CallExpr>(node));
      if (!definition || always_waits(definition->getBody())) return true;
    }
    for (const clang::Stmt* child : evaluated_children(node)) {
      if (always_waits(child)) return true;
      if (any_node(child, [](const clang::Stmt* inner) { return llvm::isa<clang::ReturnStmt>(inner); })) break;
    }
    return false;
  }

 private:
  static bool is_group_function(const clang::CallExpr& call) {
    const std::string name = callee_name(call);
    return is_barrier(call) || is_async_copy(call) || name == "wait_group_events" || name.starts_with("work_group_");
  }

  const clang::FunctionDecl* definition_of(const clang::CallExpr& call) const {
    return call.getDirectCallee() ? catalog_.definition_of(call.getDirectCallee()) : nullptr;
  }

  const Catalog& catalog_;
  llvm::DenseMap<const clang::FunctionDecl*, bool> can_wait_;
};

/// Null for anything but a loop.
const clang::Stmt* loop_body(const clang::Stmt* node) {
  if (const auto* loop = llvm::dyn_cast<clang::ForStmt>(node)) return loop->getBody();
  if (const auto* loop = llvm::dyn_cast<clang::WhileStmt>(node)) return loop->getBody();
  const auto* loop = llvm::dyn_cast<clang::DoStmt>(node);
  return loop ? loop->getBody() : nullptr;
}

bool stands_as_statement(const clang::Stmt* node, const clang::Stmt* parent) {
  if (const auto* branch = llvm::dyn_cast<clang::IfStmt>(parent)) return node != branch->getCond();
  return node == loop_body(parent) || llvm::isa<clang::CompoundStmt, clang::SwitchCase, clang::LabelStmt>(parent);
}

/// The statement that makes the call exactly once each time it runs; null if there is none that a jump can reach.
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

void note_copy_result(const clang::CallExpr& copy, const clang::ParentMap& parents, EventPlan& plan) {
  const clang::Stmt* parent = parents.getParentIgnoreParenCasts(const_cast<clang::CallExpr*>(&copy));
  EventPlace result;
  if (const auto* assignment = llvm::dyn_cast<clang::BinaryOperator>(parent);
      assignment && assignment->isAssignmentOp()) {
    result = event_place_of(assignment->getLHS());
  } else if (const auto* list = llvm::dyn_cast<clang::InitListExpr>(parent)) {
    result.variable = variable_given(*list, parents.getParent(list));
    while (list->getInit(result.element)->IgnoreParenCasts() != &copy) ++result.element;
  } else if (llvm::isa<clang::DeclStmt>(parent)) {
    result.variable = variable_given(copy, parent);
  } else if (!llvm::isa<clang::Expr, clang::ReturnStmt>(parent)) {
    plan.discarded.insert(&copy);
    return;
  }
  const EventPlace chained = event_place_of(copy.getArg(copy.getNumArgs() - 1));
  if (!result.variable || (chained.variable && (chained.variable != result.variable || chained.index)))
    plan.traceable = false;
  plan.results[&copy] = result;
}

}  // namespace

bool is_barrier(const clang::CallExpr& call) {
  const std::string name = callee_name(call);
  return name == "barrier" || name == "work_group_barrier";
}

bool is_async_copy(const clang::CallExpr& call) {
  const std::string name = callee_name(call);
  return name == "async_work_group_copy" || name == "async_work_group_strided_copy";
}

std::optional<MeetingPlan> plan_meetings(const Catalog& catalog,
                                         const std::vector<const clang::FunctionDecl*>& functions) {
  const Dependence varying(Dependence::On::work_item, catalog, functions);
  MeetingFinder finder(catalog);
  MeetingPlan plan;
  for (const clang::FunctionDecl* function : functions) {
    std::vector<const clang::CallExpr*> calls;
    for_each_node(function->getBody(), [&](const clang::Stmt* node) {
      if (finder.can_wait(node)) calls.push_back(llvm::cast<clang::CallExpr>(node));
    });
    for (const clang::CallExpr* call : calls) {
      const auto varies = [&](const clang::Expr* argument) {
        return !argument->getType()->isEventT() && varying.depends(argument);
      };
      if (is_async_copy(*call) && llvm::any_of(call->arguments(), varies)) plan.varying_copies.insert(call);
    }
    if (llvm::none_of(calls, [&](const clang::CallExpr* call) { return varying.controls(call); })) continue;
    plan.voting.insert(function);
    const clang::ParentMap parents(function->getBody());
    for (const clang::CallExpr* call : calls) {
      const clang::Stmt* statement = statement_making(call, parents);
      if (!statement || (varying.controls(call) && !finder.always_waits(call))) return std::nullopt;
      plan.meetings.try_emplace(statement, call);
    }
    for_each_node(function->getBody(), [&](const clang::Stmt* node) {
      if (const auto* label = llvm::dyn_cast<clang::LabelStmt>(node)) plan.turns.insert(label->getSubStmt());
      const clang::Stmt* body = loop_body(node);
      if (any_node(body, [&](const clang::Stmt* inner) { return finder.can_wait(inner); })) plan.turns.insert(body);
    });
  }
  return plan;
}

EventPlace event_place_of(const clang::Expr* lvalue) {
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

EventPlace first_event_of(const clang::Expr* list) {
  const auto* address = llvm::dyn_cast<clang::UnaryOperator>(list->IgnoreParenImpCasts());
  return event_place_of(address && address->getOpcode() == clang::UO_AddrOf ? address->getSubExpr() : list);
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
      if (!user || !is_async_copy(*user) || !event_place_of(load).variable) plan.traceable = false;
    });
  }
  return plan;
}

}  // namespace clvet::compiler
