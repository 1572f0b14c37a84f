#include "compiler/opencl_c/analysis/precedence.hpp"

#include "compiler/opencl_c/analysis/tree.hpp"

namespace clvet::compiler {

Precedence::Precedence(llvm::DenseSet<const clang::Stmt*> targets, const Catalog& catalog,
                       const std::vector<const clang::FunctionDecl*>& functions)
    : catalog_(catalog), targets_(std::move(targets)) {
  for (const clang::FunctionDecl* function : functions) {
    const clang::Stmt* body = function->getBody();
    if (searched_bodies_.insert(body).second) find_holders(body);
  }
  for (const clang::FunctionDecl* function : functions) {
    const clang::Stmt* body = function->getBody();
    const bool jumps = any_node(body, [](const clang::Stmt* node) { return llvm::isa<clang::GotoStmt>(node); });
    mark(body, jumps && holders_.contains(body));
  }
}

const clang::Stmt* Precedence::body_called_by(const clang::Stmt* node) const {
  const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
  const clang::FunctionDecl* callee = call ? catalog_.definition_called_by(*call) : nullptr;
  return callee ? callee->getBody() : nullptr;
}

bool Precedence::find_holders(const clang::Stmt* node) {
  bool holds = targets_.contains(node);
  for (const clang::Stmt* child : evaluated_children(node)) holds |= find_holders(child);
  if (const clang::Stmt* body = body_called_by(node)) {
    if (searched_bodies_.insert(body).second) find_holders(body);
    holds |= holders_.contains(body);
  }
  if (holds) holders_.insert(node);
  return holds;
}

void Precedence::mark(const clang::Stmt* node, bool is_followed) {
  if (preceding_.contains(node) || (!is_followed && !holders_.contains(node))) return;
  const clang::Stmt* body = body_called_by(node);
  const bool repeats = llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(node);
  is_followed |= repeats || targets_.contains(node);
  if (is_followed) preceding_.insert(node);
  if (is_followed && body) mark(body, true);

  // The operands of an expression run in any order, and all of them before the function that it calls.
  const auto children = evaluated_children(node);
  const auto is_holder = [&](const clang::Stmt* child) { return holders_.contains(child); };
  auto still_to_come = llvm::count_if(children, is_holder);
  for (const clang::Stmt* child : children) {
    const auto others = still_to_come - (is_holder(child) ? 1 : 0);
    mark(child, is_followed || others > 0 || holders_.contains(body));
    if (!llvm::isa<clang::Expr>(node)) still_to_come = others;
  }
}

}  // namespace clvet::compiler
