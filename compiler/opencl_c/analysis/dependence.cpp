#include "compiler/opencl_c/analysis/dependence.hpp"

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/catalog/describe.hpp"
#include "compiler/opencl_c/catalog/lvalue.hpp"

namespace clvet::compiler {
namespace {

bool gives_one_value_to_the_group(std::string_view name) {
  return name.starts_with("work_group_") && !name.starts_with("work_group_scan");
}

bool differs_within_the_group(const clang::CallExpr& call) {
  const std::string name = builtin_name(call);
  // Nothing is known of a function without a body, or of one that a compiler or a vendor adds.
  const bool is_foreign =
      name.empty() || name.starts_with("__") || name.starts_with("arm_") || name.starts_with("clock_");
  if (is_foreign) return true;
  if (name.starts_with("atomic_") || name.starts_with("atom_")) return !call.getType()->isVoidType();
  return name == "get_global_id" || name == "get_local_id" || name.ends_with("_linear_id") ||
         name.find("sub_group") != std::string::npos || name.starts_with("work_group_scan") || name.ends_with("_pipe");
}

/// Gives the operand that decides whether the node's other children run.
const clang::Expr* deciding_operand(const clang::Stmt* node) {
  if (const auto* branch = llvm::dyn_cast<clang::IfStmt>(node)) return branch->getCond();
  if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(node)) return choice->getCond();
  const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(node);
  return binary && binary->isLogicalOp() ? binary->getLHS() : nullptr;
}

const clang::Expr* condition_of(const clang::Stmt* loop_or_switch) {
  const auto* choice = llvm::dyn_cast<clang::SwitchStmt>(loop_or_switch);
  return choice ? choice->getCond() : loop_condition(loop_or_switch);
}

}  // namespace

Dependence::Dependence(On kind, const Catalog& catalog, const std::vector<const clang::FunctionDecl*>& functions,
                       ValueSources sources)
    : kind_(kind), sources_(std::move(sources)), catalog_(catalog) {
  do {
    changed_ = false;
    for (const clang::FunctionDecl* function : functions) {
      Walk state{.function = function};
      walk(function->getBody(), exited_early_.contains(function->getBody()), state);
    }
  } while (changed_);
}

bool Dependence::depends(const clang::Stmt* value) const {
  if (!value) return false;
  const auto* expression = llvm::dyn_cast<clang::Expr>(value);
  if (sources_.nodes.contains(value) || (expression && loads_dependent_memory(*expression))) return true;
  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(value)) return values_.contains(name->getDecl());
  if (const auto* call = llvm::dyn_cast<clang::CallExpr>(value)) {
    if (const clang::FunctionDecl* definition = catalog_.definition_called_by(*call)) {
      return values_.contains(definition);
    }
    if (kind_ == On::work_item && differs_within_the_group(*call)) return true;
    if (kind_ == On::work_item && gives_one_value_to_the_group(builtin_name(*call))) return false;
    return llvm::any_of(call->arguments(), [&](const clang::Expr* argument) { return depends(argument); });
  }
  // One address holds one value for the whole group, except in private memory or while others may store there.
  if (kind_ == On::work_item && expression && expression->getType().isVolatileQualified()) return true;
  if (kind_ == On::work_item && expression && expression->getType()->isPointerType()) {
    const AddressSpace space = space_of(expression->getType()->getPointeeType());
    if (space == AddressSpace::private_ || space == AddressSpace::generic) return true;
  }
  return llvm::any_of(evaluated_children(value), [&](const clang::Stmt* child) { return depends(child); });
}

bool Dependence::decides(const SiteNode& site) const {
  if (controls(site.expression)) return true;
  if (site.pointer) return depends(site.pointer) || depends(site.index) || depends(site.count);
  return llvm::any_of(evaluated_children(site.expression), [&](const clang::Stmt* part) { return depends(part); });
}

bool Dependence::is_dependent_memory(AliasSets::Set memory) const {
  return memory == AliasSets::kAnywhere || memory_.contains(memory) || memory_.contains(AliasSets::kAnywhere);
}

bool Dependence::loads_dependent_memory(const clang::Expr& value) const {
  if (memory_.empty()) return false;
  // A private variable whose address is taken is memory too, although naming it is no site.
  const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(&value);
  const auto* variable = name ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  if (variable && space_of(variable->getType()) == AddressSpace::private_) {
    return catalog_.variable_of(variable) && is_dependent_memory(sources_.aliases->set_of(variable));
  }
  return llvm::any_of(catalog_.sites_of(&value), [&](uint32_t number) {
    const SiteNode& site = catalog_.site(number);
    return catalog_.program().sites[number].reads && site.form != SiteForm::image &&
           is_dependent_memory(sources_.aliases->set_of(site));
  });
}

void Dependence::walk(const clang::Stmt* node, bool controlled, Walk& state) {
  if (llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::SwitchStmt>(node)) {
    return walk_loop(node, condition_of(node), controlled, state);
  }
  state.has_labels |= llvm::isa<clang::LabelStmt>(node);
  const clang::Expr* decider = deciding_operand(node);
  const bool decides = depends(decider);
  auto children = evaluated_children(node);
  // An assignment stores after its right side has run, which may hold a wait.
  const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(node);
  if (binary && binary->isAssignmentOp()) std::swap(children[0], children[1]);
  for (const clang::Stmt* child : children) walk(child, controlled || (decides && child != decider), state);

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
  if (decides && !llvm::isa<clang::SwitchStmt>(loop)) note_wait(state);
}

// What stands before a wait in a loop comes after it in the next round.
void Dependence::note_wait(Walk& state) {
  if (kind_ != On::awaited_sources) return;
  state.controls_rest = true;
  add(waiting_, state.function);
  for (const clang::Stmt* outer : state.enclosing) add(exited_early_, outer);
  if (state.has_labels) add(exited_early_, state.function->getBody());
}

void Dependence::note_jump(const clang::Stmt* jump, Walk& state) {
  if (llvm::isa<clang::GotoStmt>(jump)) {
    add(exited_early_, state.function->getBody());
    return note_wait(state);
  }
  for (const clang::Stmt* outer : llvm::reverse(state.enclosing)) {
    add(exited_early_, outer);
    const bool is_target = llvm::isa<clang::BreakStmt>(jump) ||
                           (llvm::isa<clang::ContinueStmt>(jump) && !llvm::isa<clang::SwitchStmt>(outer));
    if (is_target) return;
  }
  state.controls_rest = true;
  if (state.has_labels && kind_ != On::work_item) add(exited_early_, state.function->getBody());
}

void Dependence::note_variable(const clang::VarDecl& variable) {
  if (space_of(variable.getType()) != AddressSpace::private_) return;
  add(values_, &variable);
  if (sources_.aliases && catalog_.variable_of(&variable)) add(memory_, sources_.aliases->set_of(&variable));
}

void Dependence::note_stores_of(const clang::Expr& expression) {
  if (!sources_.aliases) return;
  for (const uint32_t number : catalog_.sites_of(&expression)) {
    const SiteNode& site = catalog_.site(number);
    if (catalog_.program().sites[number].writes && site.form != SiteForm::image) {
      add(memory_, sources_.aliases->set_of(site));
    }
  }
}

void Dependence::note_store(const clang::Expr* lvalue) {
  if (const clang::VarDecl* variable = variable_holding(lvalue)) note_variable(*variable);
  note_stores_of(*lvalue);
}

void Dependence::note_call(const clang::CallExpr& call, bool controlled, Walk& state) {
  const clang::FunctionDecl* definition = catalog_.definition_called_by(call);
  if (!definition) {
    if (sources_.aliases && (controlled || depends(&call))) note_stores_of(call);
    return;
  }
  for (unsigned i = 0; i < std::min(call.getNumArgs(), definition->getNumParams()); ++i) {
    if (depends(call.getArg(i))) note_variable(*definition->getParamDecl(i));
  }
  if (kind_ == On::work_item) return;
  if (controlled) add(exited_early_, definition->getBody());
  if (waiting_.contains(definition)) note_wait(state);
}

void Dependence::note_values(const clang::Stmt* node, bool controlled, Walk& state) {
  if (const auto* call = llvm::dyn_cast<clang::CallExpr>(node)) return note_call(*call, controlled, state);
  if (const auto* result = llvm::dyn_cast<clang::ReturnStmt>(node)) {
    if (controlled || depends(result->getRetValue())) add(values_, state.function);
  } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(node)) {
    for (const clang::Decl* declaration : declarations->decls()) {
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
      if (variable && depends(variable->getInit())) note_variable(*variable);
    }
  } else if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(node)) {
    if (binary->isAssignmentOp() && (controlled || depends(binary))) note_store(binary->getLHS());
  } else if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(node)) {
    const bool escapes = kind_ == On::work_item && unary->getOpcode() == clang::UO_AddrOf;
    const bool counts = unary->isIncrementDecrementOp() && (controlled || depends(unary));
    if (escapes || counts) note_store(unary->getSubExpr());
  } else if (const auto* assembly = llvm::dyn_cast<clang::AsmStmt>(node)) {
    if (kind_ != On::work_item && !controlled && !depends(assembly)) return;
    for (const clang::Expr* output : assembly->outputs()) note_store(output);
  }
}

}  // namespace clvet::compiler
