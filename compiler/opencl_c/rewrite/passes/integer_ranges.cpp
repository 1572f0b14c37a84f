// Checks signed sums, differences and products for overflow, and the implicit conversions that narrow an index.
#include <fmt/core.h>

#include <algorithm>

#include "common/kernel/arithmetic.hpp"
#include "compiler/opencl_c/analysis/index_flow.hpp"
#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/rewrite/outlining.hpp"
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {
namespace {

std::vector<uint32_t> unproven_sites_first(const TwinPlan& plan) {
  std::vector<uint32_t> sites = plan.info.sites;
  std::ranges::stable_partition(sites, [&](uint32_t site) { return plan.checks_bounds(site); });
  return sites;
}

class IntegerRangeCheck : public Pass {
 public:
  explicit IntegerRangeCheck(const PassContext& context)
      : Pass(context), flow_(plan_.catalog, plan_.functions, unproven_sites_first(plan_)) {}

  std::optional<Replacement> rewrite(const clang::Stmt& node) override {
    if (const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(&node)) return check_narrowing(*cast);
    const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&node);
    const std::optional<ValueCheck> check =
        binary && !binary->isAssignmentOp() ? overflow_check_for(*binary) : std::nullopt;
    if (!check) return std::nullopt;
    const Code left = rewriter_.render(binary->getLHS());
    return rewriter_.replace(*binary, checked_operation(*binary, *check, left, rewriter_.render(binary->getRHS())));
  }

  bool inspects(const clang::Expr& update) override {
    const auto* assignment = llvm::dyn_cast<clang::CompoundAssignOperator>(&update);
    return assignment && overflow_check_for(*assignment);
  }

  Code before_update(const clang::Expr& update, const Code& old_value, const Code& operand) override {
    const auto& assignment = llvm::cast<clang::BinaryOperator>(update);
    return checked_operation(assignment, *overflow_check_for(assignment), old_value, operand) + "; ";
  }

 private:
  IntType int_type_of(clang::QualType type) const {
    return {static_cast<uint8_t>(rewriter_.context().getIntWidth(type)), type->isSignedIntegerType()};
  }

  /// Nothing can come of a value that only initialises a variable which no code names.
  bool is_never_used(const clang::Expr& value) const {
    const clang::Stmt* parent = rewriter_.parents().getParentIgnoreParenCasts(&value);
    const auto* declaration = llvm::dyn_cast_or_null<clang::DeclStmt>(parent);
    return declaration && llvm::any_of(declaration->decls(), [&](const clang::Decl* each) {
             const auto* variable = llvm::dyn_cast<clang::VarDecl>(each);
             return variable && !variable->isReferenced() && variable->hasInit() &&
                    variable->getInit()->IgnoreParenImpCasts() == &value;
           });
  }

  std::optional<ValueCheck> overflow_check_for(const clang::BinaryOperator& binary) const {
    const auto* update = llvm::dyn_cast<clang::CompoundAssignOperator>(&binary);
    const clang::BinaryOperatorKind kind =
        update ? clang::BinaryOperator::getOpForCompoundAssignment(binary.getOpcode()) : binary.getOpcode();
    if (kind != clang::BO_Add && kind != clang::BO_Sub && kind != clang::BO_Mul) return std::nullopt;
    const clang::ASTContext& context = rewriter_.context();
    const clang::QualType type = update ? update->getComputationResultType() : binary.getType();
    const std::string name = number_type_name(type, context);
    if ((name != "int" && name != "long") || !binary.getLHS()->getType()->isIntegerType()) return std::nullopt;

    // An index that could overflow would not have been proven.
    const std::optional<uint32_t> site = flow_.site_using(binary);
    const bool is_wanted =
        site ? plan_.request.deep.index_range && plan_.checks_bounds(*site) : plan_.request.deep.overflow;
    if (!is_wanted || binary.isEvaluatable(context) || is_never_used(binary)) return std::nullopt;
    const unsigned left = magnitude_bits(*binary.getLHS(), context);
    const unsigned right = magnitude_bits(*binary.getRHS(), context);
    if ((kind == clang::BO_Mul ? left + right : std::max(left, right) + 1) < context.getIntWidth(type))
      return std::nullopt;
    const Op op = kind == clang::BO_Add ? Op::add : kind == clang::BO_Sub ? Op::subtract : Op::multiply;
    return ValueCheck{.site = site.value_or(TwinSlot::kNoSite), .op = op, .type = int_type_of(type)};
  }

  Code checked_operation(const clang::Expr& place, const ValueCheck& check, const Code& left, const Code& right) {
    const char* operation = check.op == Op::add ? "add" : check.op == Op::subtract ? "subtract" : "multiply";
    const Code type = check.type.bits == 32 ? "int" : "long";
    const DeviceFunction function{fmt::format("__clv_{}_{}", operation, type), type, {"uint", "uint", type, type}};
    return call_to(
        outlining_.name_at(place, function),
        {plan_.reported_value_check(twin_abi::Kind::signed_overflow, place, rewriter_.context(), check), left, right});
  }

  std::optional<Replacement> check_narrowing(const clang::ImplicitCastExpr& cast) {
    if (cast.getCastKind() != clang::CK_IntegralCast || cast.isPartOfExplicitCast() || !plan_.request.deep.index_range)
      return std::nullopt;
    const clang::ASTContext& context = rewriter_.context();
    const clang::Expr& value = *cast.getSubExpr();
    const std::optional<uint32_t> site = flow_.site_using(cast);
    const Code target = number_type_name(cast.getType(), context);
    if (!site || target.empty() || number_type_name(value.getType(), context).empty()) return std::nullopt;
    const IntType from = int_type_of(value.getType());
    const IntType to = int_type_of(cast.getType());
    // What comes of a size_t is the proof's to judge.
    if (to.bits >= from.bits || (to.bits == 32 && !from.is_signed) || value.isEvaluatable(context)) return std::nullopt;
    if (magnitude_bits(value, context) + to.is_signed <= to.bits) return std::nullopt;

    const Code start =
        plan_.reported_value_check(twin_abi::Kind::narrowed_index, cast, context, {.site = *site, .type = to});
    // An unsigned difference is meant as a signed one.
    return rewriter_.replace(cast, fill_in("(($target)$check($start, ($signed)($value), $low, $high))",
                                           {{"target", target},
                                            {"check", outlining_.name_at(cast, range_check())},
                                            {"start", start},
                                            {"signed", from.bits == 32 ? "int" : "long"},
                                            {"value", rewriter_.render(&value)},
                                            {"low", static_cast<int64_t>(range_of(to).low)},
                                            {"high", static_cast<int64_t>(range_of(to).high)}}));
  }

  const IndexFlow flow_;
};

}  // namespace

std::unique_ptr<Pass> make_integer_ranges_pass(const PassContext& context) {
  if (!context.plan.request.deep.overflow && !context.plan.request.deep.index_range) return nullptr;
  return std::make_unique<IntegerRangeCheck>(context);
}

}  // namespace clvet::compiler
