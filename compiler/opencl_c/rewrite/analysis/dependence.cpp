#include "compiler/opencl_c/rewrite/analysis/dependence.hpp"

#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/catalog/describe.hpp"
#include "compiler/opencl_c/catalog/lvalue.hpp"
#include "compiler/opencl_c/rewrite/analysis/retry_loops.hpp"
#include "compiler/opencl_c/rewrite/tree.hpp"

namespace clvet::compiler {
namespace {

bool gives_one_value_to_the_group(std::string_view name) {
  return name.starts_with("work_group_") && !name.starts_with("work_group_scan");
}

/// Gives the operand that decides whether the node's other children run.
const clang::Expr* deciding_operand(const clang::Stmt* node) {
  if (const auto* branch = llvm::dyn_cast<clang::IfStmt>(node)) return branch->getCond();
  if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(node)) return choice->getCond();
  const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(node);
  return binary && binary->isLogicalOp() ? binary->getLHS() : nullptr;
}

const clang::Expr* loop_condition(const clang::Stmt* node) {
  if (const auto* loop = llvm::dyn_cast<clang::ForStmt>(node)) return loop->getCond();
  if (const auto* loop = llvm::dyn_cast<clang::WhileStmt>(node)) return loop->getCond();
  if (const auto* loop = llvm::dyn_cast<clang::DoStmt>(node)) return loop->getCond();
  return llvm::cast<clang::SwitchStmt>(node)->getCond();
}

}  // namespace

Dependence::Dependence(On source, const Catalog& catalog, const std::vector<const clang::FunctionDecl*>& functions)
    : source_(source), catalog_(catalog) {
  do {
    changed_ = false;
    for (const clang::FunctionDecl* function : functions) {
      Walk state{.function = function};
      walk(function->getBody(), exited_early_.contains(function->getBody()), state);
    }
  } while (changed_);
}

bool Dependence::is_source(const clang::CallExpr& call) const {
  const std::string name = callee_name(call);
  if (name.starts_with("atomic_") || name.starts_with("atom_")) return !call.getType()->isVoidType();
  if (source_ == On::atomic_result) return false;
  return name == "get_global_id" || name == "get_local_id" || name.ends_with("_linear_id") ||
         name.find("sub_group") != std::string::npos || name.starts_with("work_group_scan") || name.ends_with("_pipe");
}

bool Dependence::depends(const clang::Stmt* value) const {
  if (!value) return false;
  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(value)) return values_.contains(name->getDecl());
  if (const auto* call = llvm::dyn_cast<clang::CallExpr>(value)) {
    if (const clang::FunctionDecl* definition = catalog_.definition_called_by(*call)) {
      return values_.contains(definition);
    }
    if (is_source(*call)) return true;
    if (source_ == On::work_item && gives_one_value_to_the_group(callee_name(*call))) return false;
  }
  // One address holds one value for the whole group, except in private memory.
  const auto* expression = llvm::dyn_cast<clang::Expr>(value);
  if (source_ == On::work_item && expression && expression->getType()->isPointerType()) {
    const AddressSpace space = space_of(expression->getType()->getPointeeType());
    if (space == AddressSpace::private_ || space == AddressSpace::generic) return true;
  }
  return llvm::any_of(evaluated_children(value), [&](const clang::Stmt* child) { return depends(child); });
}

void Dependence::walk(const clang::Stmt* node, bool controlled, Walk& state) {
  if (llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::SwitchStmt>(node)) {
    return walk_loop(node, loop_condition(node), controlled, state);
  }
  const clang::Expr* decider = deciding_operand(node);
  const bool decides = depends(decider);
  for (const clang::Stmt* child : evaluated_children(node))
    walk(child, controlled || (decides && child != decider), state);

  if (controlled && llvm::isa<clang::ReturnStmt, clang::BreakStmt, clang::ContinueStmt, clang::GotoStmt>(node)) {
    note_jump(node, state);
  }
  controlled |= state.controls_rest;
  if (controlled) add(controlled_, node);
  note_values(node, controlled, state);
}

void Dependence::walk_loop(const clang::Stmt* loop, const clang::Expr* condition, bool controlled, Walk& state) {
  const bool decides = depends(condition) || exited_early_.contains(loop);
  state.enclosing.push_back(loop);
  for (const clang::Stmt* child : evaluated_children(loop)) walk(child, controlled || decides, state);
  state.enclosing.pop_back();
  const bool may_spin = !llvm::isa<clang::SwitchStmt>(loop) && !any_node(loop, is_optimistic_update);
  if (source_ == On::atomic_result && decides && !controlled && may_spin) {
    state.controls_rest = true;
    add(spinning_, state.function);
  }
}

void Dependence::note_jump(const clang::Stmt* jump, Walk& state) {
  if (llvm::isa<clang::GotoStmt>(jump)) return add(exited_early_, state.function->getBody());
  for (const clang::Stmt* outer : llvm::reverse(state.enclosing)) {
    add(exited_early_, outer);
    const bool is_target = llvm::isa<clang::BreakStmt>(jump) ||
                           (llvm::isa<clang::ContinueStmt>(jump) && !llvm::isa<clang::SwitchStmt>(outer));
    if (is_target) return;
  }
  state.controls_rest = true;
}

void Dependence::note_store(const clang::Expr* lvalue) {
  const clang::VarDecl* variable = variable_holding(lvalue);
  if (source_ == On::work_item) {
    if (variable && space_of(variable->getType()) == AddressSpace::private_) add(values_, variable);
    return;
  }
  if (variable) return add(values_, variable);
  // One work-item often tells its group of an atomic's result through a __local parameter.
  if (space_of(lvalue->getType()) != AddressSpace::local) return;
  for_each_node(lvalue, [&](const clang::Stmt* part) {
    const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(part);
    if (name && name->getType()->isPointerType()) add(values_, name->getDecl());
  });
}

void Dependence::note_call(const clang::CallExpr& call, bool controlled, Walk& state) {
  const clang::FunctionDecl* definition = catalog_.definition_called_by(call);
  if (!definition) return;
  for (unsigned i = 0; i < std::min(call.getNumArgs(), definition->getNumParams()); ++i) {
    if (depends(call.getArg(i))) add(values_, definition->getParamDecl(i));
  }
  if (source_ == On::work_item) return;
  if (controlled) add(exited_early_, definition->getBody());
  if (spinning_.contains(definition)) {
    state.controls_rest = true;
    add(spinning_, state.function);
  }
}

void Dependence::note_values(const clang::Stmt* node, bool controlled, Walk& state) {
  if (const auto* call = llvm::dyn_cast<clang::CallExpr>(node)) return note_call(*call, controlled, state);
  if (const auto* result = llvm::dyn_cast<clang::ReturnStmt>(node)) {
    if (controlled || depends(result->getRetValue())) add(values_, state.function);
  } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(node)) {
    for (const clang::Decl* declaration : declarations->decls()) {
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
      if (variable && depends(variable->getInit())) add(values_, variable);
    }
  } else if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(node)) {
    if (binary->isAssignmentOp() && (controlled || depends(binary))) note_store(binary->getLHS());
  } else if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(node)) {
    const bool escapes = source_ == On::work_item && unary->getOpcode() == clang::UO_AddrOf;
    if (escapes || (controlled && unary->isIncrementDecrementOp())) note_store(unary->getSubExpr());
  } else if (const auto* assembly = llvm::dyn_cast<clang::AsmStmt>(node); assembly && source_ == On::work_item) {
    for (const clang::Expr* output : assembly->outputs()) note_store(output);
  }
}

}  // namespace clvet::compiler
