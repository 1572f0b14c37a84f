#include "compiler/opencl_c/analysis/unset_variables.hpp"

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/describe.hpp"
#include "compiler/opencl_c/catalog/lvalue.hpp"

namespace clvet::compiler {
namespace {

bool lacks_initializer(const clang::VarDecl* variable) {
  return variable && variable->isLocalVarDecl() && variable->hasLocalStorage() && !variable->hasInit() &&
         space_of(variable->getType()) == AddressSpace::private_;
}

bool holds_struct(const clang::VarDecl& variable) {
  return variable.getType()->getBaseElementTypeUnsafe()->isRecordType();
}

/// Says whether an array is only subscripted here, so that no pointer to it remains.
bool is_subscripted(const clang::Stmt* array, const clang::ParentMap& parents) {
  const clang::Stmt* user = parents.getParentIgnoreParenImpCasts(const_cast<clang::Stmt*>(array));
  const auto* element = llvm::dyn_cast_or_null<clang::ArraySubscriptExpr>(user);
  if (!element) return false;
  if (element->getType()->isArrayType()) return is_subscripted(element, parents);
  const auto* unary = llvm::dyn_cast_or_null<clang::UnaryOperator>(parents.getParentIgnoreParens(element));
  return !element->getType()->isRecordType() && !(unary && unary->getOpcode() == clang::UO_AddrOf);
}

}  // namespace

UnsetVariables::UnsetVariables(const Catalog& catalog, const std::vector<const clang::FunctionDecl*>& functions)
    : catalog_(catalog) {
  for (const clang::FunctionDecl* function : functions) survey(*function);
}

// The nodes come in the order of the source, so an assignment is noted before the uses that follow it.
void UnsetVariables::survey(const clang::FunctionDecl& function) {
  const clang::ParentMap parents(function.getBody());
  const auto walk = [&](const auto& self, const clang::Stmt* node) -> void {
    for (const clang::Stmt* child : evaluated_children(node)) self(self, child);
    if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(node)) note_use(*name, parents);
    const auto* assignment = llvm::dyn_cast<clang::BinaryOperator>(node);
    if (!assignment || assignment->getOpcode() != clang::BO_Assign) return;
    const clang::VarDecl* variable = variable_named(assignment->getLHS());
    // A copy of a struct can be unset in part.
    if (!lacks_initializer(variable) || holds_struct(*variable)) return;
    const clang::Stmt* scope = parents.getParent(node);
    const auto* loop = llvm::dyn_cast<clang::ForStmt>(scope);
    if (llvm::isa<clang::CompoundStmt>(scope) || (loop && loop->getInit() == node)) assigned_.insert({variable, scope});
  };
  walk(walk, function.getBody());
}

void UnsetVariables::note_use(const clang::DeclRefExpr& name, const clang::ParentMap& parents) {
  const auto* variable = llvm::dyn_cast<clang::VarDecl>(name.getDecl());
  if (!lacks_initializer(variable)) return;
  const auto* assignment = llvm::dyn_cast_or_null<clang::BinaryOperator>(parents.getParentIgnoreParens(&name));
  if (assignment && assignment->getOpcode() == clang::BO_Assign && assignment->getLHS()->IgnoreParens() == &name)
    return;
  for (const clang::Stmt* outer = &name; outer; outer = parents.getParent(outer)) {
    if (!assigned_.contains({variable, outer})) continue;
    safe_names_.insert(&name);
    return;
  }
  variables_.insert(variable);
  has_struct_ |= holds_struct(*variable);
  if (catalog_.variable_of(variable) && !is_subscripted(&name, parents)) exposed_.insert(variable);
}

bool UnsetVariables::may_be_unset(const clang::Expr& lvalue) const {
  if (const clang::VarDecl* variable = variable_holding(&lvalue)) {
    if (contains(variable)) return !safe_names_.contains(lvalue.IgnoreParens());
    return has_struct_ && holds_struct(*variable) && space_of(variable->getType()) == AddressSpace::private_;
  }
  const llvm::ArrayRef<uint32_t> sites = catalog_.sites_of(&lvalue);
  return !sites.empty() && may_reach_unset(sites[0]);
}

bool UnsetVariables::may_reach_unset(uint32_t site) const {
  const AddressSpace space = catalog_.program().sites[site].space;
  return !exposed_.empty() && (space == AddressSpace::private_ || space == AddressSpace::generic);
}

}  // namespace clvet::compiler
