#include "compiler/opencl_c/analysis/alias_sets.hpp"

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/lvalue.hpp"

namespace clvet::compiler {
namespace {

const clang::Expr* address_of_site(const SiteNode& site) { return site.pointer ? site.pointer : site.expression; }

}  // namespace

AliasSets::AliasSets(const Catalog& catalog, const std::vector<const clang::FunctionDecl*>& functions)
    : catalog_(catalog) {
  for (const clang::FunctionDecl* function : functions) {
    for_each_node(function->getBody(), [&](const clang::Stmt* node) { note(node, *function); });
    for (const uint32_t site : catalog.facts_of(function).sites) join({}, address_of_site(catalog.site(site)));
  }
}

AliasSets::Set AliasSets::set_of(const clang::Decl* variable) const {
  for (auto link = parents_.find(variable); link != parents_.end(); link = parents_.find(variable)) {
    variable = link->second;
  }
  return variable;
}

AliasSets::Set AliasSets::set_of(const SiteNode& site) const {
  Roots roots;
  add_roots(address_of_site(site), roots);
  return roots.empty() ? kAnywhere : set_of(roots.front());
}

// A function stands for its result. Numbers, such as indices, lead to no memory.
void AliasSets::add_roots(const clang::Stmt* value, Roots& roots) const {
  const auto* expression = llvm::dyn_cast<clang::Expr>(value);
  if (expression && !expression->isLValue() && !can_name_memory(expression->getType())) return;
  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(value)) {
    if (llvm::isa<clang::VarDecl>(name->getDecl())) roots.push_back(name->getDecl());
    return;
  }
  const auto* call = llvm::dyn_cast<clang::CallExpr>(value);
  if (const clang::FunctionDecl* definition = call ? catalog_.definition_called_by(*call) : nullptr) {
    roots.push_back(definition);
    return;
  }
  const auto* cast = llvm::dyn_cast<clang::CastExpr>(value);
  if (cast && cast->getCastKind() == clang::CK_IntegralToPointer) roots.push_back(kAnywhere);
  for (const clang::Stmt* child : evaluated_children(value)) add_roots(child, roots);
}

void AliasSets::join(Roots roots, const clang::Expr* value) {
  add_roots(value, roots);
  for (const clang::Decl* root : roots) {
    Set kept = set_of(roots.front());
    Set merged = set_of(root);
    if (merged == kAnywhere) std::swap(kept, merged);
    if (kept != merged) parents_[merged] = kept;
  }
}

void AliasSets::note(const clang::Stmt* node, const clang::FunctionDecl& function) {
  const auto flows = [](const clang::Expr* value) { return value && can_name_memory(value->getType()); };
  if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(node)) {
    if (binary->getOpcode() == clang::BO_Assign && flows(binary)) join({}, binary);
  } else if (const auto* result = llvm::dyn_cast<clang::ReturnStmt>(node)) {
    if (flows(result->getRetValue())) join({&function}, result->getRetValue());
  } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(node)) {
    for (const clang::Decl* declaration : declarations->decls()) {
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
      if (variable && flows(variable->getInit())) join({variable}, variable->getInit());
    }
  } else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(node)) {
    const clang::FunctionDecl* callee = catalog_.definition_called_by(*call);
    for (unsigned i = 0; callee && i < std::min(call->getNumArgs(), callee->getNumParams()); ++i) {
      if (flows(call->getArg(i))) join({callee->getParamDecl(i)}, call->getArg(i));
    }
  }
}

}  // namespace clvet::compiler
