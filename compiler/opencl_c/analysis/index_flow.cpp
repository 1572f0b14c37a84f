#include "compiler/opencl_c/analysis/index_flow.hpp"

#include <algorithm>

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"

namespace clvet::compiler {
namespace {

// No device has larger work-groups.
constexpr unsigned kBitsOfALocalSize = 15;

unsigned bits_of_operation(const clang::BinaryOperator& binary, unsigned left, unsigned right, unsigned any) {
  if (binary.isComparisonOp() || binary.isLogicalOp()) return 1;
  if (binary.isAdditiveOp()) return std::max(left, right) + 1;
  switch (binary.getOpcode()) {
    case clang::BO_Mul:
      return left + right;
    case clang::BO_Div:
    case clang::BO_Shr:
      return left;
    case clang::BO_Rem:
      return std::min(left, right);
    case clang::BO_And:
      return llvm::isa<clang::IntegerLiteral>(binary.getRHS()->IgnoreParenImpCasts()) ? right : any;
    default:
      return any;
  }
}

}  // namespace

IndexFlow::IndexFlow(const Catalog& catalog, const std::vector<const clang::FunctionDecl*>& functions,
                     const std::vector<uint32_t>& sites)
    : catalog_(catalog) {
  const auto note_sources = [&](const clang::Stmt* node) {
    const auto* assignment = llvm::dyn_cast<clang::BinaryOperator>(node);
    if (assignment && assignment->isAssignmentOp()) sources_[variable_named(assignment->getLHS())].push_back(node);
    if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(node)) {
      for (const clang::Decl* declared : declarations->decls()) {
        const auto* variable = llvm::dyn_cast<clang::VarDecl>(declared);
        if (variable && variable->getInit() && !variable->getType()->isArrayType())
          sources_[variable].push_back(variable->getInit());
      }
    }
    const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
    const clang::FunctionDecl* callee = call ? catalog.definition_called_by(*call) : nullptr;
    for (unsigned i = 0; callee && i < std::min(call->getNumArgs(), callee->getNumParams()); ++i) {
      sources_[callee->getParamDecl(i)].push_back(call->getArg(i));
    }
  };
  for (const clang::FunctionDecl* function : functions) for_each_node(function->getBody(), note_sources);
  for (const uint32_t number : sites) {
    const SiteNode& site = catalog.site(number);
    if (site.form == SiteForm::lvalue) {
      for (const clang::Stmt* part : site.expression->children()) follow(part, number);
    } else {
      follow(site.pointer, number);
      follow(site.index, number);
    }
  }
}

void IndexFlow::follow(const clang::Stmt* start, uint32_t site) {
  std::vector<const clang::Stmt*> pending{start};
  while (!pending.empty()) {
    const auto* value = llvm::dyn_cast_or_null<clang::Expr>(pending.back());
    pending.pop_back();
    if (!value || llvm::isa<clang::CallExpr>(value) || !catalog_.sites_of(value).empty()) continue;
    const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(value);
    if ((binary && binary->isComparisonOp()) || !sites_.try_emplace(value, site).second) continue;
    llvm::append_range(pending, evaluated_children(value));
    const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(value);
    if (const auto sources = name ? sources_.find(name->getDecl()) : sources_.end(); sources != sources_.end()) {
      llvm::append_range(pending, sources->second);
      sources_.erase(sources);
    }
  }
}

std::optional<uint32_t> IndexFlow::site_using(const clang::Expr& value) const {
  const auto found = sites_.find(&value);
  return found == sites_.end() ? std::nullopt : std::optional(found->second);
}

unsigned magnitude_bits(const clang::Expr& value, const clang::ASTContext& context, int depth) {
  if (!value.getType()->isIntegerType()) return 64;
  unsigned bits = context.getIntWidth(value.getType());
  if (depth == 0) return bits;
  const auto bits_of = [&](const clang::Expr* part) { return magnitude_bits(*part, context, depth - 1); };
  const clang::Expr* plain = value.IgnoreParens();
  if (clang::Expr::EvalResult known; plain->EvaluateAsInt(known, context))
    return known.Val.getInt().abs().getActiveBits();
  const clang::VarDecl* variable = llvm::isa<clang::DeclRefExpr>(plain) ? variable_named(plain) : nullptr;
  if (variable && variable->getType().isConstQualified() && variable->getInit() &&
      !llvm::isa<clang::ParmVarDecl>(variable)) {
    bits = std::min(bits, bits_of(variable->getInit()));
  } else if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(plain)) {
    bits = std::min(bits, magnitude_bits(*cast->getSubExpr(), context, depth));
  } else if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(plain)) {
    bits = std::min(bits, bits_of_operation(*binary, bits_of(binary->getLHS()), bits_of(binary->getRHS()), bits));
  } else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(plain)) {
    const std::string name = builtin_name(*call);
    if (name == "get_local_id" || name == "get_local_size") bits = kBitsOfALocalSize;
  }
  return bits;
}

}  // namespace clvet::compiler
