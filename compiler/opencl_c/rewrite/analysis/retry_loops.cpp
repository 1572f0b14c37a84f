#include "compiler/opencl_c/rewrite/analysis/retry_loops.hpp"

#include <llvm/ADT/SetVector.h>

#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/catalog/lvalue.hpp"
#include "compiler/opencl_c/rewrite/tree.hpp"

namespace clvet::compiler {
namespace {

/// Calls `visit` with each value that the function assigns to the variable, or to a part of it.
void for_each_value_of(const clang::VarDecl& variable, const clang::FunctionDecl& function,
                       llvm::function_ref<void(const clang::Expr*)> visit) {
  if (variable.getInit()) visit(variable.getInit());
  for_each_node(function.getBody(), [&](const clang::Stmt* node) {
    const auto* assignment = llvm::dyn_cast<clang::BinaryOperator>(node);
    if (assignment && assignment->getOpcode() == clang::BO_Assign &&
        variable_holding(assignment->getLHS()) == &variable) {
      visit(assignment->getRHS());
    }
  });
}

/// Gives the place whose bits a value is, through copies, casts and as_type().
const clang::Expr* origin_of(const clang::Expr* value) {
  value = value->IgnoreParenCasts();
  if (const auto* reinterpreted = llvm::dyn_cast<clang::AsTypeExpr>(value))
    return origin_of(reinterpreted->getSrcExpr());
  const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(value);
  if (unary && unary->getOpcode() == clang::UO_AddrOf) return origin_of(unary->getSubExpr());
  // The bits may also be taken by a type pun, as in *(uint*)&old.
  const auto* address = unary ? llvm::dyn_cast<clang::UnaryOperator>(unary->getSubExpr()->IgnoreParenCasts()) : nullptr;
  const bool is_pun = address && address->getOpcode() == clang::UO_AddrOf && variable_holding(address->getSubExpr());
  return is_pun ? origin_of(address) : value;
}

void add_reads_behind(const clang::Expr* expected, const Catalog& catalog, const clang::FunctionDecl& function,
                      llvm::DenseSet<uint32_t>& reads) {
  llvm::SetVector<const clang::Expr*> origins;
  origins.insert(origin_of(expected));
  for (size_t next = 0; next < origins.size(); ++next) {
    const clang::Expr* origin = origins[next];
    if (!origin->isLValue()) continue;
    if (const llvm::ArrayRef<uint32_t> sites = catalog.sites_of(origin); !sites.empty()) {
      reads.insert(sites[0]);
    } else if (const clang::VarDecl* variable = variable_holding(origin)) {
      for_each_value_of(*variable, function, [&](const clang::Expr* value) { origins.insert(origin_of(value)); });
    }
  }
}

}  // namespace

bool is_optimistic_update(const clang::Stmt* node) {
  const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
  const std::string name = call ? callee_name(*call) : "";
  if (name != "atomic_cmpxchg" && name != "atom_cmpxchg" && !name.starts_with("atomic_compare_exchange")) return false;
  const clang::ASTContext& context = call->getDirectCallee()->getASTContext();
  return call->getNumArgs() >= 3 && !call->getArg(1)->isEvaluatable(context) &&
         !call->getArg(2)->isEvaluatable(context);
}

llvm::DenseSet<uint32_t> find_expected_value_reads(const Catalog& catalog,
                                                   const std::vector<const clang::FunctionDecl*>& functions) {
  llvm::DenseSet<uint32_t> reads;
  for (const clang::FunctionDecl* function : functions) {
    for_each_node(function->getBody(), [&](const clang::Stmt* node) {
      if (!is_optimistic_update(node)) return;
      add_reads_behind(llvm::cast<clang::CallExpr>(node)->getArg(1), catalog, *function, reads);
    });
  }
  return reads;
}

}  // namespace clvet::compiler
