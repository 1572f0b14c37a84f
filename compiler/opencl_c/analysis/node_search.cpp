#include "compiler/opencl_c/analysis/node_search.hpp"

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"

namespace clvet::compiler {

bool NodeSearch::finds_in(const clang::Stmt* node) {
  if (!node) return false;
  // The first answer stands only while the node is being searched, and ends a recursion.
  if (const auto [known, is_new] = answers_.try_emplace(node, false); !is_new) return known->second;
  const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
  const clang::FunctionDecl* callee = call ? catalog_.definition_called_by(*call) : nullptr;
  const bool found = test_(node) || (callee && finds_in(callee->getBody())) ||
                     llvm::any_of(evaluated_children(node), [&](const clang::Stmt* child) { return finds_in(child); });
  return answers_[node] = found;
}

bool is_group_wait(const clang::Stmt* node) {
  const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
  return call && is_group_function(*call);
}

}  // namespace clvet::compiler
