#include "compiler/opencl_c/analysis/used_lanes.hpp"

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/catalog/lvalue.hpp"

namespace clvet::compiler {
namespace {

// A value that is handed on more often than this is taken to be used, which bounds the work for each.
constexpr size_t kMostHoldersFollowed = 32;

unsigned lane_count_of(const clang::Stmt& value) {
  const auto* vector = llvm::cast<clang::Expr>(value).getType()->getAs<clang::VectorType>();
  return vector ? vector->getNumElements() : 1;
}

/// Translates the lanes that are used of a result into those of one of its operands.
LaneMask lanes_of_operand(const clang::Stmt& operand, const clang::Stmt& result, LaneMask used) {
  return used == 0 || lane_count_of(operand) == lane_count_of(result) ? used : kAllLanes;
}

LaneMask lanes_picked_by(const clang::ExtVectorElementExpr& swizzle, LaneMask used) {
  llvm::SmallVector<uint32_t, 4> lanes;
  swizzle.getEncodedElementAccess(lanes);
  LaneMask picked = 0;
  for (size_t i = 0; i < lanes.size(); ++i) picked |= (used >> i & 1) << lanes[i];
  return picked;
}

bool holds_comparison(const clang::Expr& value) {
  return any_node(&value, [](const clang::Stmt* node) {
    const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(node);
    return binary && binary->isComparisonOp();
  });
}

bool names_variable(const clang::Expr& value) {
  return any_node(&value, [](const clang::Stmt* node) { return llvm::isa<clang::DeclRefExpr>(node); });
}

}  // namespace

UsedLanes::UsedLanes(const Catalog& catalog, const std::vector<const clang::FunctionDecl*>& functions)
    : catalog_(catalog), parents_(functions.front()->getBody()) {
  for (const clang::FunctionDecl* function : functions) {
    parents_.addStmt(function->getBody());
    for_each_node(function->getBody(), [&](const clang::Stmt* node) {
      if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(node)) {
        if (llvm::isa<clang::VarDecl>(name->getDecl())) uses_[name->getDecl()].push_back(name);
      } else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(node)) {
        if (const clang::FunctionDecl* callee = catalog.definition_called_by(*call)) uses_[callee].push_back(call);
      } else if (const auto* result = llvm::dyn_cast<clang::ReturnStmt>(node)) {
        holders_[result->getRetValue()] = function;
      } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(node)) {
        for (const clang::Decl* declared : declarations->decls()) {
          if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(declared)) holders_[variable->getInit()] = variable;
        }
      }
    });
  }
}

LaneMask UsedLanes::of(const clang::Expr& value) const {
  Followed followed;
  const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&value);
  const LaneMask used = binary && binary->isAssignmentOp() ? of_assigned(*binary, followed) : of_value(value, followed);
  return used & ((LaneMask{1} << lane_count_of(value)) - 1);
}

LaneMask UsedLanes::surely_of(const clang::Expr& value) const {
  const auto is_mask = [](const clang::Expr* factor) {
    const clang::VarDecl* variable = variable_named(factor->IgnoreParenCasts());
    return variable && variable->getInit() && holds_comparison(*variable->getInit());
  };
  for (const clang::Stmt* node = &value; llvm::isa_and_nonnull<clang::Expr>(node); node = parents_.getParent(node)) {
    const auto* user = llvm::dyn_cast_or_null<clang::BinaryOperator>(parents_.getParent(node));
    const bool is_product = user && user->getOpcode() == clang::BO_Mul;
    if (is_product && is_mask(user->getLHS() == node ? user->getRHS() : user->getLHS())) return 0;
    const clang::Decl* variable = holders_.lookup(node);
    if (user && user->getOpcode() == clang::BO_Assign) variable = variable_named(user->getLHS());
    if (llvm::isa_and_nonnull<clang::VarDecl>(variable) && is_only_used_in_branches(variable, node)) return 0;
  }
  return of(value);
}

bool UsedLanes::is_only_used_in_branches(const clang::Decl* variable, const clang::Stmt* origin) const {
  const auto is_no_sure_use = [&](const clang::Expr* use) {
    const auto* assignment = llvm::dyn_cast_or_null<clang::BinaryOperator>(parents_.getParent(use));
    if (assignment && assignment->getOpcode() == clang::BO_Assign) return true;
    for (const clang::Stmt* node = use; node && !is_within(origin, node); node = parents_.getParent(node)) {
      const auto* branch = llvm::dyn_cast_or_null<clang::IfStmt>(parents_.getParent(node));
      if (branch && branch->getCond() != node) return true;
    }
    return false;
  };
  const auto found = uses_.find(variable);
  return found == uses_.end() || llvm::all_of(found->second, is_no_sure_use);
}

LaneMask UsedLanes::of_value(const clang::Stmt& value, Followed& followed) const {
  if (const clang::Decl* holder = holders_.lookup(&value)) return of_holder(holder, nullptr, followed);
  const clang::Stmt* parent = parents_.getParent(&value);
  const auto* user = llvm::dyn_cast_or_null<clang::Expr>(parent);
  if (!user) return kAllLanes;
  if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(user)) return of_operand(value, *binary, followed);
  if (const auto* call = llvm::dyn_cast<clang::CallExpr>(user)) return of_argument(value, *call, followed);
  if (const auto* swizzle = llvm::dyn_cast<clang::ExtVectorElementExpr>(user)) {
    return lanes_picked_by(*swizzle, of_value(*swizzle, followed));
  }
  // A scalar condition decides whether an arm is evaluated at all, so it can discard only what was computed earlier.
  if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(user); choice && choice->getCond() != &value) {
    if (lane_count_of(*choice->getCond()) > 1 || !followed.empty()) return 0;
  }
  const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(user);
  const bool keeps_lanes = llvm::isa<clang::ParenExpr, clang::CastExpr, clang::AsTypeExpr, clang::InitListExpr,
                                     clang::CompoundLiteralExpr, clang::ConditionalOperator>(user) ||
                           (unary && unary->isArithmeticOp());
  return keeps_lanes ? lanes_of_operand(value, *user, of_value(*user, followed)) : kAllLanes;
}

LaneMask UsedLanes::of_operand(const clang::Stmt& value, const clang::BinaryOperator& user, Followed& followed) const {
  const clang::Expr& other = user.getLHS() == &value ? *user.getRHS() : *user.getLHS();
  if (user.getOpcode() == clang::BO_Assign && user.getLHS() == &value) return 0;
  const bool is_and = user.getOpcode() == clang::BO_And || user.getOpcode() == clang::BO_AndAssign;
  const bool is_product = user.getOpcode() == clang::BO_Mul || user.getOpcode() == clang::BO_MulAssign;
  if (is_and && lane_count_of(user) > 1 && names_variable(other)) return 0;
  if ((is_and || is_product) && holds_comparison(other)) return 0;
  return lanes_of_operand(value, user, user.isAssignmentOp() ? of_assigned(user, followed) : of_value(user, followed));
}

LaneMask UsedLanes::of_argument(const clang::Stmt& value, const clang::CallExpr& user, Followed& followed) const {
  const unsigned index = llvm::find(user.arguments(), &value) - user.arg_begin();
  if (const clang::FunctionDecl* callee = catalog_.definition_called_by(user)) {
    return index < callee->getNumParams() ? of_holder(callee->getParamDecl(index), nullptr, followed) : kAllLanes;
  }
  const std::string name = callee_name(user);
  if ((name == "select" || name == "bitselect") && index < 2) return 0;
  const bool only_computes = catalog_.sites_of(&user).empty() && name != "printf";
  if (!only_computes) return kAllLanes;
  const LaneMask used = of_value(user, followed);
  return name.starts_with("shuffle") && used != 0 ? kAllLanes : lanes_of_operand(value, user, used);
}

LaneMask UsedLanes::of_assigned(const clang::BinaryOperator& assignment, Followed& followed) const {
  const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(assignment.getLHS()->IgnoreParens());
  const bool is_private = name && catalog_.sites_of(name).empty();
  if (!is_private || parents_.isConsumedExpr(&assignment)) return kAllLanes;
  return of_holder(name->getDecl(), &assignment, followed);
}

// The uses are taken in the order of the source, up to an assignment that may replace the value.
LaneMask UsedLanes::of_holder(const clang::Decl* holder, const clang::Stmt* assignment, Followed& followed) const {
  if (!followed.insert({holder, assignment}).second) return 0;
  const auto found = uses_.find(holder);
  if (found == uses_.end() || followed.size() > kMostHoldersFollowed) return kAllLanes;
  llvm::ArrayRef<const clang::Expr*> uses = found->second;
  const auto is_in_assignment = [&](const clang::Expr* use) { return is_within(use, assignment); };
  if (assignment) uses = uses.drop_until(is_in_assignment).drop_while(is_in_assignment);
  if (uses.empty()) return kAllLanes;

  LaneMask used = 0;
  const clang::Stmt* overwrite = nullptr;
  for (const clang::Expr* use : uses) {
    if (overwrite && !is_within(use, overwrite)) break;
    if (!overwrite) overwrite = overwrite_through(*use, assignment);
    used |= of_value(*use, followed);
  }
  return used;
}

// An assignment in another arm of the same `if` replaces nothing.
const clang::Stmt* UsedLanes::overwrite_through(const clang::Expr& use, const clang::Stmt* earlier_assignment) const {
  const auto* binary = llvm::dyn_cast_or_null<clang::BinaryOperator>(parents_.getParent(&use));
  if (!binary || !binary->isAssignmentOp() || binary->getLHS() != &use) return nullptr;
  for (const clang::Stmt* outer = binary; outer; outer = parents_.getParent(outer)) {
    const auto* branch = llvm::dyn_cast<clang::IfStmt>(outer);
    if (branch && is_within(earlier_assignment, branch->getThen()) && is_within(binary, branch->getElse())) {
      return nullptr;
    }
  }
  return binary;
}

bool UsedLanes::is_within(const clang::Stmt* node, const clang::Stmt* outer) const {
  while (node && node != outer) node = parents_.getParent(node);
  return node != nullptr;
}

}  // namespace clvet::compiler
